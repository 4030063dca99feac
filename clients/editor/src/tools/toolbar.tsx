import "./tools.css";
import {
  Box, Circle, CircleDashed, Copy, Cuboid, Eraser, FlipHorizontal2, FlipVertical2, Hand, type LucideIcon, Minus, Move,
  PaintBucket, Paintbrush, Pipette, Plus, RotateCcw, SquareDashed, Trash2, X,
} from "lucide-preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { IconButton, useShortcuts } from "../ui/index.js";
import { CameraBar } from "../view/camera-bar.js";
import { type View, currentView } from "../view/view.js";
import type { Mode } from "./tool.js";
import { READING_TOOLS, Toolbox } from "./toolbox.js";
import { FLIP_Y, QUARTER_TURN } from "./turns.js";

const TOOLS: [name: string, label: string, keys: string, icon: LucideIcon][] = [
  ["look", "Look around", "H", Hand],
  ["place", "Place", "1", Box],
  ["erase", "Erase", "2", Eraser],
  ["paint", "Paint", "3", Paintbrush],
  ["pick", "Pick", "4", Pipette],
  ["box", "Box", "5", Cuboid],
  ["sphere", "Sphere", "6", Circle],
  ["select", "Select", "7", SquareDashed],
];

const MODES: [Mode, label: string, icon: LucideIcon][] = [
  ["add", "The shape adds", Plus], ["erase", "The shape erases", Minus], ["paint", "The shape paints", Paintbrush],
];

const NUDGES: [keys: string, label: string, right: number, up: number, forward: number][] = [
  ["Shift+ArrowLeft", "left", -1, 0, 0], ["Shift+ArrowRight", "right", 1, 0, 0], ["Shift+ArrowUp", "away", 0, 0, 1],
  ["Shift+ArrowDown", "nearer", 0, 0, -1], ["PageUp", "up", 0, 1, 0], ["PageDown", "down", 0, -1, 0],
];

interface Props { toolbox: Toolbox }

function ShapeOptions({ toolbox: { mode, isHollow } }: Props) {
  return (
    <div class="tool-group">
      {MODES.map(([name, label, icon]) => (
        <IconButton key={name} icon={icon} label={label} pressed={mode.value === name}
          onClick={() => (mode.value = name)} />
      ))}
      <IconButton icon={CircleDashed} label="Hollow" shortcut="O" group="Tools" pressed={isHollow.value}
        onClick={() => (isHollow.value = !isHollow.value)} />
    </div>
  );
}

/** Without a selection it is hidden and disabled, but the help still lists its keys. */
function SelectionActions({ toolbox }: Props) {
  const group = "Selection";
  const isIdle = !toolbox.session.selection.value;
  const erase = () => toolbox.fillSelection("erase");
  useShortcuts(group, [
    ...NUDGES.map(([keys, way, ...step]) => ({ keys, label: `Nudge ${way}`, run: () => toolbox.nudge(...step) })),
    { keys: "Backspace", label: "Erase the selection", run: erase },
  ].map((shortcut) => (isIdle ? { ...shortcut, run: undefined } : shortcut)));
  return (
    <fieldset class="tool-group" disabled={isIdle} hidden={isIdle}>
      <IconButton icon={Copy} label="Copy the selection" shortcut="C" group={group}
        pressed={toolbox.errand.value === "copy"} onClick={() => toolbox.carry("copy")} />
      <IconButton icon={Move} label="Move the selection" shortcut="G" group={group}
        pressed={toolbox.errand.value === "move"} onClick={() => toolbox.carry("move")} />
      <IconButton icon={PaintBucket} label="Fill the selection" shortcut="B" group={group}
        onClick={() => toolbox.fillSelection("add")} />
      <IconButton icon={Trash2} label="Erase the selection" shortcut="Delete" group={group} onClick={erase} />
    </fieldset>
  );
}

function TurnActions({ toolbox }: Props) {
  const what = toolbox.turns.value;
  return (
    <div class="tool-group">
      <IconButton icon={RotateCcw} label={`Turn the ${what}`} shortcut="R" group="Tools"
        onClick={() => toolbox.turn(QUARTER_TURN)} />
      <IconButton icon={FlipVertical2} label={`Mirror the ${what}`} shortcut="M" group="Tools"
        onClick={() => toolbox.mirror()} />
      <IconButton icon={FlipHorizontal2} label={`Turn the ${what} upside down`} shortcut="Shift+M" group="Tools"
        onClick={() => toolbox.turn(FLIP_Y)} />
    </div>
  );
}

/** By itself, as it changes with each move of a drag. */
function Hint({ toolbox }: Props) {
  return <p class="tool-hint">{toolbox.hint.value}</p>;
}

function Tools({ view }: { view: View }) {
  const { session } = view;
  const toolbox = useMemo(() => new Toolbox(session, view), [view]);
  useLayoutEffect(() => toolbox.attach(), [toolbox]);
  useShortcuts("Tools", [{ keys: "Alt+click", label: "Pick, with any tool" }]);
  const canEdit = !session.readOnly.value;
  const active = toolbox.isCarrying.value ? undefined : toolbox.toolName.value;
  return (
    <>
      <div class="toolbar floating" role="toolbar" aria-label="Tools" aria-orientation="vertical">
        {TOOLS.map(([name, label, keys, icon]) => (
          <IconButton key={name} icon={icon} label={label} shortcut={keys} group="Tools" pressed={active === name}
            disabled={!canEdit && !READING_TOOLS.includes(name)} onClick={() => toolbox.choose(name)} />
        ))}
      </div>
      <div class="tool-options">
        <div class="floating" role="toolbar" aria-label="Tool options">
          {canEdit && <TurnActions toolbox={toolbox} />}
          {(active === "box" || active === "sphere") && <ShapeOptions toolbox={toolbox} />}
          {canEdit && <SelectionActions toolbox={toolbox} />}
          {toolbox.canCancel.value && (
            <div class="tool-group">
              <IconButton icon={X} label="Cancel or deselect" shortcut="Escape" group="Tools"
                onClick={() => toolbox.escape()} />
            </div>
          )}
        </div>
        <Hint toolbox={toolbox} />
      </div>
      <CameraBar view={view} />
    </>
  );
}

export function Toolbar() {
  return currentView.value && <Tools view={currentView.value} />;
}
