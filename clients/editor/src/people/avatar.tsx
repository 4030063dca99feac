import "./people.css";
import { colorOf } from "./color.js";

export interface Person { user: string; name: string }

/** Its letter comes from the style, so that it is no part of the text around it. */
export function Avatar({ user, name, hasTip }: Person & { hasTip?: boolean }) {
  const named = hasTip ? { role: "img", "aria-label": name, "data-tip": name } as const : { "aria-hidden": true };
  const letter = /[\p{L}\p{N}\p{Extended_Pictographic}]/u.exec(name)?.[0] ?? "?";
  return <span class="avatar" style={{ background: colorOf(user) }} data-letter={letter} {...named} />;
}

/** The history knows users and no names. A guest's user is their name and a random tag. */
export function UserName({ user }: { user: string | null }) {
  if (user === null) return <span class="user-name muted"><i />Server</span>;
  const [, stem, tag] = /^(.*?)(-[\da-z]{10})?$/s.exec(user)!;
  return (
    <span class="user-name" data-tip={tag && user}>
      <i style={{ background: colorOf(user) }} /><span class="ellipsis"><bdi>{stem}</bdi><small>{tag}</small></span>
    </span>
  );
}
