import "./frame.css";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { type TokenSource, VoxsyncError, open } from "voxsync";
import { Timeline } from "../history/timeline.js";
import { Panels } from "../panels/panels.js";
import { serverUrl } from "../session/server.js";
import { Session, SessionContext, useSession } from "../session/session.js";
import { Toolbar } from "../tools/toolbar.js";
import { messageOf } from "../ui/index.js";
import { Viewport } from "../view/viewport.js";
import { CannotOpen, StageNotice } from "./notices.js";
import { TopBar } from "./top-bar.js";

interface EditorProps { name: string; token: TokenSource }

const ROOM_FOR_PANELS = "(min-width: 960px)";

/** The view asks for the area that it needs. */
async function openSession({ name, token }: EditorProps): Promise<Session> {
  const options = { url: serverUrl, document: name, token, area: "none" } as const;
  try {
    return new Session(await open(options), true);
  } catch (error) {
    if (!(error instanceof VoxsyncError && error.code === "storage")) throw error;
    return new Session(await open({ ...options, keep: false }), false);
  }
}

function Workspace({ reopen }: { reopen: () => void }) {
  const { loaded } = useSession();
  const [hasPanels, showPanels] = useState(matchMedia(ROOM_FOR_PANELS).matches);
  useEffect(() => {
    const room = matchMedia(ROOM_FOR_PANELS);
    // A panel's dialog would be hidden with it, and still block the page.
    room.onchange = () => showPanels(room.matches || document.querySelector(".side dialog[open]") !== null);
    return () => (room.onchange = null);
  }, []);
  return (
    <div class="editor" data-loaded={loaded.value}>
      <TopBar hasPanels={hasPanels} showPanels={showPanels} />
      <main class="stage"><Viewport /><Toolbar /><Timeline /><StageNotice reopen={reopen} /></main>
      <aside class="side" aria-label="Panels" hidden={!hasPanels}><Panels /></aside>
    </div>
  );
}

function Attempt({ reopen, ...props }: EditorProps & { reopen: () => void }) {
  const [session, setSession] = useState<Session>();
  const [failure, setFailure] = useState<string>();
  useLayoutEffect(() => {
    const opening = openSession(props);
    opening.then(setSession, (error) => setFailure(messageOf(error)));
    return () => void opening.then((opened) => opened.close(), () => undefined);
  }, []);
  const cause = failure ?? session?.refusal.value?.message;
  if (cause) return <CannotOpen name={props.name} cause={cause} reopen={reopen} />;
  return session && <SessionContext.Provider value={session}><Workspace reopen={reopen} /></SessionContext.Provider>;
}

export function Editor(props: EditorProps) {
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    document.title = `${props.name} · voxsync`;
    return () => (document.title = "voxsync");
  }, [props.name]);
  return <Attempt key={attempt} {...props} reopen={() => setAttempt(attempt + 1)} />;
}
