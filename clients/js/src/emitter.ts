export type Listener<T> = (event: T) => void;

export class Emitter<Events> {
  /** Each list is replaced, not changed, so that a listener may add or remove others. */
  readonly #listeners: { [Name in keyof Events]?: Listener<Events[Name]>[] } = {};

  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): void {
    this.#listeners[name] = [...(this.#listeners[name] ?? []), listener];
  }

  off<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): void {
    this.#listeners[name] = this.#listeners[name]?.filter((other) => other !== listener);
  }

  has(name: keyof Events): boolean {
    return Boolean(this.#listeners[name]?.length);
  }

  /** What a listener throws is uncaught, but stops neither the others nor the caller. */
  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    for (const listener of this.#listeners[name] ?? []) {
      try {
        listener(event);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
