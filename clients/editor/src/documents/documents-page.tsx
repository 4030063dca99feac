// The documents that the held keys may see.
import "./documents.css";
import { Boxes, Plus, Upload } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { AccountButton } from "../account/account-button.js";
import { type Listed, allowRefusal, call, list } from "../account/api.js";
import { Brand, SignInPage } from "../account/gate.js";
import { keyFor, keys } from "../account/keys.js";
import { linkTo } from "../account/route.js";
import { Problem, useAnswer } from "../ui/async.js";
import { Button, Field, askToConfirm, toastError } from "../ui/index.js";
import { Card } from "./card.js";
import { CreateDialog } from "./create-dialog.js";
import { DownloadDialog } from "./download-dialog.js";
import { DropZone, chooseFile } from "./drop.js";
import { ImportDialog } from "./import-dialog.js";
import { NameField, freeName } from "./name-field.js";
import { forgetThumbnails } from "./thumbnails.js";

const REFRESH_MS = 4000;
const MOST_WITHOUT_SEARCH = 8;

const namesOf = (docs: Listed[]) => docs.map(({ name }) => name);

const merge = (docs: Listed[]) => [...new Map(docs.map((doc) => [doc.name, doc])).values()]
  .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));

/** A refused key is tried once more for each visit, in case an admin has let its user in again. */
async function listAll(triesRefused: boolean) {
  const tried = keys.peek().filter(({ refusal }) => triesRefused || !refusal);
  const listings = await Promise.all(tried.map(({ token }) => list(token).catch(allowRefusal)));
  const docs = merge(listings.flatMap((listing) => listing?.docs ?? []));
  await forgetThumbnails(namesOf(docs));
  return { docs, deleted: merge(listings.flatMap((listing) => listing?.deleted ?? [])) };
}

interface ImportIntoProps { file: File; open: string[]; taken: string[]; canCreate: boolean; onClose: () => void }

function ImportInto({ file, open, taken, canCreate, onClose }: ImportIntoProps) {
  const [target, setTarget] = useState(canCreate ? "" : open[0]);
  const [newName, setNewName] = useState(freeName(file.name.replace(/\.[^.]*$/, ""), taken));
  const [takenBefore] = useState(taken);
  const name = target || newName;
  const obstacle = !target && takenBefore.includes(name) ? `The name “${name}” is taken.` : undefined;
  return (
    <ImportDialog file={file} name={name} obstacle={obstacle} onClose={onClose}
      onImported={() => (location.hash = linkTo(name))}>
      <Field label="Into">
        <select value={target} onChange={({ currentTarget }) => setTarget(currentTarget.value)}>
          {canCreate && <option value="">A new document</option>}
          {open.map((one) => <option key={one} value={one}>{one}</option>)}
        </select>
      </Field>
      {!target && <NameField value={newName} onChange={setNewName} />}
    </ImportDialog>
  );
}

const QUESTIONS = {
  delete: { action: "Delete", text: "Whoever is in it is disconnected. You can bring it back from this page." },
  purge: { action: "Delete for good", text: "Its voxels, history and snapshots are removed. This cannot be undone." },
};

function Deleted({ docs, act }: { docs: Listed[]; act: (method: "undelete" | "purge", name: string) => void }) {
  if (docs.length === 0) return null;
  return (
    <details class="deleted">
      <summary>Deleted ({docs.length})</summary>
      <ul class="entries">
        {docs.map(({ name }) => (
          <li key={name} class="row">
            <span class="grow ellipsis">{name}</span>
            <Button onClick={() => act("undelete", name)}>Bring back</Button>
            <Button onClick={() => act("purge", name)}>Delete for good…</Button>
          </li>
        ))}
      </ul>
    </details>
  );
}

export function DocumentsPage() {
  const [round, setRound] = useState(0);
  const [search, setSearch] = useState("");
  const [isCreating, setCreating] = useState(false);
  const [file, setFile] = useState<File>();
  const [downloading, setDownloading] = useState<string>();
  const refresh = () => setRound((count) => count + 1);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || refresh(), REFRESH_MS);
    return () => clearInterval(timer);
  }, []);
  const { value, error } = useAnswer(() => listAll(round === 0), [round, keys.value.map(({ token }) => token).join()]);
  const working = keys.value.filter(({ refusal }) => !refusal);
  if (working.length === 0) return <SignInPage refusal={keys.value[0]?.refusal} />;

  const { docs = [], deleted = [] } = value ?? {};
  const taken = namesOf([...docs, ...deleted]);
  const editable = namesOf(docs).filter((name) => keyFor(name)?.role !== "viewer");
  const canCreate = working.some(({ role, docs: scope }) => role === "admin" && !taken.includes(scope));
  const canImport = canCreate || editable.length > 0;
  const found = docs.filter(({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()));
  const confirmAndCall = async (method: "delete" | "undelete" | "purge", name: string) => {
    if (method !== "undelete" && !await askToConfirm({ title: `Delete ${name}?`, ...QUESTIONS[method] })) return;
    await call(name, method);
    refresh();
  };
  const act = (...what: Parameters<typeof confirmAndCall>) => void confirmAndCall(...what).catch(toastError);
  return (
    <div class="documents">
      <header><Brand /><AccountButton /></header>
      <main>
        <div class="documents-head">
          <h1>Documents</h1>
          {(docs.length > MOST_WITHOUT_SEARCH || search) && (
            <input type="search" placeholder="Search" aria-label="Search" value={search}
              onInput={({ currentTarget }) => setSearch(currentTarget.value)} />
          )}
          {value && canImport && <Button icon={Upload} onClick={() => chooseFile(setFile)}>Import…</Button>}
          {value && canCreate && (
            <Button kind="primary" icon={Plus} onClick={() => setCreating(true)}>New document</Button>
          )}
        </div>
        <Problem text={error} />
        <ul class="cards" aria-label="Documents">
          {found.map((doc) => (
            <Card key={doc.name} doc={doc} onDownload={() => setDownloading(doc.name)}
              onDelete={() => act("delete", doc.name)} />
          ))}
        </ul>
        {value && found.length === 0 && (
          <div class="documents-empty">
            <Boxes size={44} strokeWidth={1.25} />
            <h2>{search ? "No document has that in its name" : "No documents yet"}</h2>
          </div>
        )}
        {value && canImport && <p class="muted drop-hint">Drop a .vox, .schem or world JSON file here to import it.</p>}
        <Deleted docs={deleted} act={act} />
      </main>
      <DropZone refusal={canImport ? undefined : "You have no access that allows an import."} onFile={setFile} />
      {isCreating && <CreateDialog taken={taken} onClose={() => setCreating(false)} />}
      {file && (
        <ImportInto file={file} open={editable} taken={taken} canCreate={canCreate}
          onClose={() => setFile(undefined)} />
      )}
      {downloading && <DownloadDialog name={downloading} onClose={() => setDownloading(undefined)} />}
    </div>
  );
}
