// Working the editor's frame and panels as a user does.
import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { eventually } from "../support/wait.mjs";

/** `scope` is a page or a locator. */
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export const openTab = (page, name) => page.getByRole("tab", { name }).click();

export const rowOf = (page, name) => page.locator(".list-row").filter({ has: page.getByText(name, { exact: true }) });

export async function chooseInMenu(scope, menu, item) {
  await button(scope, menu).click();
  await scope.getByRole("menuitem", { name: item }).click();
}

/** Over whatever the field holds. */
export async function typeInto(field, text) {
  await field.click();
  await field.press("Control+a");
  await field.pressSequentially(text);
}

/** Into the field that has the focus, as after a dialog opens. */
export async function enter(page, text) {
  await page.locator("input:focus").waitFor();
  await page.keyboard.type(text);
  await page.keyboard.press("Enter");
}

/** Waits until `probe` gives a value like `expected`. */
export async function becomes(probe, expected) {
  let actual;
  await eventually(async () => isDeepStrictEqual((actual = await probe()), expected), "a value").catch((error) => {
    assert.deepEqual(actual, expected);
    throw error;
  });
}

export const statusBecomes = (page, text) => becomes(() => page.locator(".save-status").textContent(), text);

/** Waits until what `pick` takes from the server's `info` is like `expected`. */
export const infoBecomes = (doc, pick, expected) => becomes(async () => pick(await doc.call("info")), expected);

/** From the bottom up. */
export const layerNames = ({ layers }) => layers.map(({ name }) => name);

export async function centreOf(locator) {
  await locator.waitFor();
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}
