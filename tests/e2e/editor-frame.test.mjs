// The editor's frame.
import assert from "node:assert/strict";
import { test } from "node:test";
import { openEditor } from "./editor/support.mjs";
import { startBlank } from "./support/document.mjs";

test("the editor opens outside a secure context", async (t) => {
  const page = await openEditor(t, await startBlank(t, { preset: "classic" }));
  assert.equal(await page.getByRole("heading", { level: 1 }).textContent(), "world");
  assert.equal(await page.evaluate(() => isSecureContext), false);
});
