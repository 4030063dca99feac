import type { LucideIcon } from "lucide-preact";
import { useId } from "preact/hooks";

export interface Choice { label: string; hint: string; icon?: LucideIcon; extension?: string }

interface ChoicesProps<One> { label: string; choices: One[]; chosen: One; onChange: (choice: One) => void }

/** Radio buttons, each with a line that explains it. */
export function Choices<One extends Choice>({ label, choices, chosen, onChange }: ChoicesProps<One>) {
  const name = useId();
  return (
    <div class="choices" role="radiogroup" aria-label={label}>
      {choices.map((choice) => (
        <label key={choice.label} class="row">
          <input type="radio" name={name} checked={choice.label === chosen.label} onChange={() => onChange(choice)} />
          <span class="grow">{choice.label}<small class="muted">{choice.hint}</small></span>
          {choice.icon ? <choice.icon size={22} /> : choice.extension && <code>{choice.extension}</code>}
        </label>
      ))}
    </div>
  );
}
