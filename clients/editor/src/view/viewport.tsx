import "./view.css";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSession } from "../session/session.js";
import { useShortcuts } from "../ui/index.js";
import { View, currentView } from "./view.js";

const GESTURES = [
  ["Right drag", "Orbit, or look around"],
  ["Alt+drag", "The same on a trackpad"],
  ["Middle drag", "Pan"],
  ["Space+drag", "The same on a trackpad"],
  ["Scroll", "Zoom to the cursor"],
  ["W A S D", "Move; faster with Shift"],
  ["Q E", "Down and up"],
  ["Arrows", "Turn"],
  ["+ -", "Zoom"],
  ["Two fingers", "Orbit and zoom; three pan"],
].map(([keys, label]) => ({ keys, label }));

export function Viewport() {
  const session = useSession();
  const element = useRef<HTMLDivElement>(null);
  const [failure, setFailure] = useState<string>();
  useShortcuts("Camera", GESTURES);
  useLayoutEffect(() => {
    try {
      const view = new View(session, element.current!);
      currentView.value = view;
      // For scripts that drive the page.
      Object.assign(element.current!, { view });
      return () => {
        if (currentView.peek() === view) currentView.value = null;
        view.dispose();
      };
    } catch (error) {
      return void setFailure((error as Error).message);
    }
  }, [session]);
  return (
    <div class="viewport" ref={element}>
      {failure && <p class="view-failure" role="alert">The view needs WebGL 2, and did not start: {failure}</p>}
    </div>
  );
}
