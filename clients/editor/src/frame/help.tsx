import { Dialog } from "../ui/index.js";
import { registrations, spellKeys } from "../ui/shortcuts.js";

/** For each group, the keys of each label. */
function gather(): Map<string, Map<string, Set<string>>> {
  const groups = new Map<string, Map<string, Set<string>>>();
  for (const { current: { group, shortcuts } } of registrations.value) {
    const labels = groups.get(group) ?? new Map<string, Set<string>>();
    groups.set(group, labels);
    for (const { label, keys } of shortcuts) labels.set(label, new Set(labels.get(label)).add(spellKeys(keys)));
  }
  return groups;
}

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Shortcuts" wide onClose={onClose}>
      <div class="help">
        {[...gather()].map(([group, labels]) => (
          <section>
            <h3>{group}</h3>
            <dl>
              {[...labels].map(([label, all]) => (
                <div><dt>{label}</dt><dd>{[...all].map((keys) => <kbd>{keys}</kbd>)}</dd></div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
