import type { ComponentChildren } from "preact";
import { moveFocus } from "./roving.js";

interface TabsProps<Tab> {
  label: string;
  tabs: readonly Tab[];
  active: Tab;
  onChange: (tab: Tab) => void;
  /** The content of the active tab. */
  children: ComponentChildren;
}

export function Tabs<Tab extends string>({ label, tabs, active, onChange, children }: TabsProps<Tab>) {
  return (
    <div class="tabs">
      <div role="tablist" aria-label={label}
        onKeyDown={(event) => moveFocus(event, "[role=tab]", { ArrowRight: 1, ArrowLeft: -1 })?.click()}>
        {tabs.map((tab) => (
          <button type="button" role="tab" aria-selected={tab === active} tabIndex={tab === active ? 0 : -1}
            onClick={() => onChange(tab)}>{tab}</button>
        ))}
      </div>
      <div role="tabpanel" aria-label={active}>{children}</div>
    </div>
  );
}
