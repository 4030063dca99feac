import "./ui/ui.css";
import { render } from "preact";
import { ArrivalPage, SignInPage } from "./account/gate.js";
import { keyFor, keys } from "./account/keys.js";
import { arrival, openName } from "./account/route.js";
import { DocumentsPage } from "./documents/documents-page.js";
import { Editor } from "./frame/editor.js";
import { Overlays } from "./ui/index.js";

function Page() {
  const name = openName.value;
  if (arrival.value) return <ArrivalPage brought={arrival.value} />;
  if (!name) return keys.value.length > 0 ? <DocumentsPage /> : <SignInPage />;
  const key = keyFor(name);
  if (!key || key.refusal) return <SignInPage name={name} refusal={key?.refusal} />;
  return <Editor key={`${name} ${key.token}`} name={name} token={key.token} />;
}

render(<><Page /><Overlays /></>, document.getElementById("app")!);
