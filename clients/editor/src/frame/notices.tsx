import { CircleAlert } from "lucide-preact";
import { useSession } from "../session/session.js";
import { Button } from "../ui/index.js";

export function CannotOpen({ name, cause, reopen }: { name: string; cause: string; reopen: () => void }) {
  return (
    <main class="cannot-open">
      <CircleAlert size={32} />
      <h1>Cannot open {name}</h1>
      <p class="muted">{cause}</p>
      <div class="row">
        <a class="button" href="#/">All documents</a>
        <Button kind="primary" onClick={reopen}>Try again</Button>
      </div>
    </main>
  );
}

/** Over the view, while there is nothing to edit. */
export function StageNotice({ reopen }: { reopen: () => void }) {
  const { status, loaded } = useSession();
  const { state, cause } = status.value;
  if (state === "stopped") {
    return (
      <div class="stage-notice floating" role="alert">
        <span>Disconnected: {cause?.message}</span>
        <Button kind="primary" onClick={reopen}>Reconnect</Button>
      </div>
    );
  }
  if (loaded.value || !cause) return null;
  return <div class="stage-notice floating">The document will show as soon as the server gives it.</div>;
}
