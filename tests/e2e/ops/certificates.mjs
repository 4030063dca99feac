// An authority of the test's own, and certificates from it by way of an intermediate.
import { execFileSync } from "node:child_process";
import { X509Certificate } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const EC = ["ec", "-pkeyopt", "ec_paramgen_curve:P-256"];
export const RSA = ["rsa:2048"];

export class Authority {
  folder = mkdtempSync(join(tmpdir(), "voxsync-certificates-"));
  /** The files that a server is to be given. */
  certPath = join(this.folder, "chain.pem");
  keyPath = join(this.folder, "key.pem");
  rootPath = join(this.folder, "root.crt");

  constructor(t) {
    t.after(() => rmSync(this.folder, { recursive: true }));
    this.#request("root", EC, "-x509", "-out", "root.crt");
    this.#sign("middle", "root", EC, "basicConstraints=critical,CA:true", 30);
    this.root = readFileSync(this.rootPath);
    this.install(this.issue());
  }

  /** Gives {chain, key, certificate}. */
  issue({ kind = EC, days = 30 } = {}) {
    this.#sign("leaf", "middle", kind, "subjectAltName=IP:127.0.0.1", days);
    const [leaf, middle, key] = ["leaf.crt", "middle.crt", "leaf.key"].map((name) =>
      readFileSync(join(this.folder, name), "utf8"),
    );
    return { chain: leaf + middle, key, certificate: new X509Certificate(leaf) };
  }

  install(issued) {
    this.installed = issued;
    writeFileSync(this.certPath, issued.chain);
    writeFileSync(this.keyPath, issued.key);
  }

  get flags() {
    return ["--tls-cert", this.certPath, "--tls-key", this.keyPath];
  }

  #openssl(...args) {
    execFileSync("openssl", args, { cwd: this.folder, stdio: "pipe" });
  }

  #request(name, kind, ...more) {
    this.#openssl("req", "-newkey", ...kind, "-nodes", "-keyout", `${name}.key`, "-subj", `/CN=${name}`, ...more);
  }

  #sign(name, by, kind, extension, days) {
    this.#request(name, kind, "-out", "request.csr");
    writeFileSync(join(this.folder, "extension"), extension);
    const signer = ["-CA", `${by}.crt`, "-CAkey", `${by}.key`, "-extfile", "extension"];
    this.#openssl("x509", "-req", "-in", "request.csr", ...signer, "-days", `${days}`, "-out", `${name}.crt`);
  }
}
