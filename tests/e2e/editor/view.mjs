// Drives the editor's 3D view with the mouse, and reads what it shows. Its element has it as the property `view`.
import { eventually } from "../support/wait.mjs";

/** With the side panel folded away. Each pixel is drawn in software. */
export const SMALL = { viewport: { width: 560, height: 480 } };

/** Calls `work(view, argument)` in the page. */
export async function inView(page, work, argument) {
  const call = `(async (view) => view && [await (${work})(view, ${JSON.stringify(argument)})])`;
  return (await eventually(() => page.evaluate(`${call}(document.querySelector(".viewport")?.view)`), "the view"))[0];
}

/** Resolves once `holds(view, argument)` does in the page. */
export const untilView = (page, holds, argument) => eventually(() => inView(page, holds, argument), String(holds));

/** Resolves once the server has all edits, and the picture shows all that the page has. */
export const settled = (page) => untilView(page, (view) => view.isSettled && view.session.doc.status.openEdits === 0);

/** The x, y and z of the camera's target, and its yaw, pitch and distance. */
export const poseOf = (page) => inView(page, (view) => view.rig.pose);

export async function setPose(page, pose) {
  await untilView(page, (view) => view.guide.survey.value !== null);
  await inView(page, (view, value) => void (view.rig.pose = value), pose);
  await settled(page);
}

/** Where the point [x, y, z] of the world is in the window, as [x, y]. */
export async function locate(page, point) {
  await untilView(page, (view) => view.guide.survey.value !== null);
  const { x, y } = await inView(page, (view, [px, py, pz]) => view.locate({ x: px, y: py, z: pz }), point);
  return [x, y];
}

/** The middle of a cell's top. The grid of an empty document is the top of the cells at y = -1. */
export const top = (x, y, z) => [x + 0.5, y + 1, z + 0.5];

export const hover = async (page, point) => page.mouse.move(...await locate(page, point));

export const click = async (page, point) => page.mouse.click(...await locate(page, point));

export async function drag(page, from, to) {
  await hover(page, from);
  await page.mouse.down();
  await hover(page, to);
  await page.mouse.up();
}

/** The red, green and blue that the view draws at each of some points of the world. */
export async function colorsAt(page, points) {
  await settled(page);
  return inView(page, (view, list) => new Promise((resolve) => {
    const { left, bottom } = view.canvas.getBoundingClientRect();
    const gl = view.renderer.getContext();
    const read = ([x, y, z]) => {
      const [place, pixel] = [view.locate({ x, y, z }), new Uint8Array(4)];
      gl.readPixels(place.x - left, bottom - place.y, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return [...pixel.slice(0, 3)];
    };
    view.addEventListener("drawn", () => resolve(list.map(read)), { once: true });
    view.redraw();
  }), points);
}
