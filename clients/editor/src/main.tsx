import "./ui/ui.css";
import { signal } from "@preact/signals";
import { render } from "preact";
import { token } from "./account/account.js";
import { DocumentsPage } from "./documents/documents-page.js";
import { Editor } from "./frame/editor.js";
import { Overlays } from "./ui/index.js";

const route = signal(location.hash);
addEventListener("hashchange", () => (route.value = location.hash));

function App() {
  const name = /^#\/doc\/([\w.-]+)$/.exec(route.value)?.[1];
  return (
    <>
      {name ? <Editor key={name} name={name} token={token} /> : <DocumentsPage />}
      <Overlays />
    </>
  );
}

render(<App />, document.getElementById("app")!);
