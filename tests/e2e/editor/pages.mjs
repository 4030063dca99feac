// Ways through the editor's pages and dialogs.
import { writeFileSync } from "node:fs";
import { join } from "node:path";

/** What Chromium logs for each request that the server refuses. */
export const REFUSALS = /status of 4\d\d/;

/** The policy would stop its script, so tests look for the element. */
export const MARKUP = "<img src=x onerror=alert(1)>";
export const countMarkup = (page) => page.locator("img[onerror]").count();

export const dialog = (page, name) => page.getByRole("dialog", { name });
export const card = (page, name) => page.getByRole("list", { name: "Documents" }).getByLabel(name, { exact: true });
export const alertWith = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();

/** Replaces the text of a field by the keyboard, and presses Enter. */
export async function answer(field, text) {
  await field.click();
  await field.press("ControlOrMeta+A");
  await field.page().keyboard.insertText(text);
  await field.press("Enter");
}

/** Drags a file onto the window, as from a file manager. */
export async function dropFile(page, server, name, content) {
  const path = join(server.folder, name);
  writeFileSync(path, content);
  const input = await page.context().newCDPSession(page);
  const drag = { x: 300, y: 300, data: { items: [], files: [path], dragOperationsMask: 1 } };
  for (const type of ["dragEnter", "dragOver"]) await input.send("Input.dispatchDragEvent", { type, ...drag });
  await page.locator(".drop-zone").waitFor();
  await input.send("Input.dispatchDragEvent", { type: "drop", ...drag });
}

/** Gives a function for all addresses so far: of requests and sockets, and those in the tab's history. */
export function watchAddresses(page) {
  const requested = [];
  page.context().on("request", (request) => requested.push(request.url()));
  page.on("websocket", (socket) => requested.push(socket.url()));
  return async () => {
    const { entries } = await (await page.context().newCDPSession(page)).send("Page.getNavigationHistory");
    return [...requested, ...entries.map(({ url }) => url)];
  };
}
