import "./frame.css";
import { useEffect, useState } from "preact/hooks";
import { type TokenSource, open } from "voxsync";
import { DownloadButton } from "../documents/download.js";
import { HistoryPanel } from "../history/history-panel.js";
import { Timeline } from "../history/timeline.js";
import { People } from "../people/people.js";
import { ShareButton } from "../people/share.js";
import { serverUrl } from "../session/server.js";
import { Session, SessionContext } from "../session/session.js";
import { Toolbar } from "../tools/toolbar.js";
import { Tabs, toastError } from "../ui/index.js";
import { Viewport } from "../view/viewport.js";

export function Editor({ name, token }: { name: string; token: TokenSource }) {
  const [session, setSession] = useState<Session>();
  const [tab, setTab] = useState("Layers");
  useEffect(() => {
    const opening = open({ url: serverUrl, document: name, token, area: "none" });
    opening.then((doc) => setSession(new Session(doc)), toastError);
    return () => void opening.then((doc) => doc.close());
  }, []);
  if (!session) return null;
  return (
    <SessionContext.Provider value={session}>
      <div class="editor" data-loaded={session.loaded.value}>
        <header class="top-bar"><h1>{name}</h1><People /><ShareButton /><DownloadButton /></header>
        <main class="stage"><Viewport /><Toolbar /><Timeline /></main>
        <aside class="side">
          <Tabs label="Document" tabs={["Layers", "History"]} active={tab} onChange={setTab}>
            {tab === "History" && <HistoryPanel />}
          </Tabs>
        </aside>
      </div>
    </SessionContext.Provider>
  );
}
