import { Check, Dot, Focus, Orbit, Plane, Telescope } from "lucide-preact";
import { IconButton, Menu, toastError } from "../ui/index.js";
import { VIEW_DISTANCES, viewDistance } from "./area.js";
import type { View } from "./view.js";

export function CameraBar({ view: { rig, guide, session } }: { view: View }) {
  const flies = rig.mode.value === "fly";
  const { value: selection } = session.selection;
  const frame = () => (selection ? rig.frame(selection) : void guide.goHome().catch(toastError));
  const distances = VIEW_DISTANCES.map((cells) => ({
    label: `${cells} cells`,
    icon: cells === viewDistance.value ? Check : Dot,
    run: () => (viewDistance.value = cells),
  }));
  return (
    <div class="camera-bar floating" role="toolbar" aria-label="Camera" aria-orientation="vertical">
      <IconButton icon={Orbit} label="Orbit" pressed={!flies} onClick={() => (rig.mode.value = "orbit")} />
      <IconButton icon={Plane} label="Fly" shortcut="V" group="Camera" pressed={flies}
        onClick={() => (rig.mode.value = flies ? "orbit" : "fly")} />
      <IconButton icon={Focus} label="Show the selection, or go home" shortcut="F" group="Camera" onClick={frame} />
      <Menu icon={Telescope} label="View distance" items={distances} />
    </div>
  );
}
