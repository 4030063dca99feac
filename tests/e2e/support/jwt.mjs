// Tokens as an application's back end would mint them.
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const nowSeconds = () => Math.floor(Date.now() / 1000);
export const secretOf = (server) => readFileSync(join(server.data, "secret"), "utf8").trimEnd();

/** `claims` replace those of a good token. */
export function sign(secret, claims, { alg = "HS256", hash = "sha256" } = {}) {
  const parts = [{ alg, typ: "JWT" }, { sub: "ada", role: "admin", doc: "*", exp: nowSeconds() + 3600, ...claims }];
  const signed = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${hash ? createHmac(hash, secret).update(signed).digest("base64url") : ""}`;
}
