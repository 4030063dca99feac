import { Field } from "../ui/index.js";

/** A valid name like `wish` that is none of those `taken`. */
export function freeName(wish: string, taken: string[]): string {
  const stem = wish.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^\w.-]+/g, "-").replace(/^[.-]+|-+$/g, "")
    .slice(0, 56) || "world";
  let name = stem;
  for (let count = 2; taken.includes(name); count++) name = `${stem}-${count}`;
  return name;
}

/** For the name of a new document. */
export function NameField({ value, onChange }: { value: string; onChange: (name: string) => void }) {
  return (
    <Field label="Name" hint="Letters, digits, dots, dashes and underscores">
      <input required autoFocus maxLength={64} pattern="[\w\-][\w.\-]*" autoCapitalize="off" spellcheck={false}
        value={value} onFocus={({ currentTarget }) => currentTarget.select()}
        onInput={({ currentTarget }) => onChange(currentTarget.value.replaceAll(" ", "-"))} />
    </Field>
  );
}
