// What `cmake --install` leaves. tests/install/ tries the packages, in bare Debian roots.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { binary, buildFolder, environment, run } from "./support/server.mjs";
import { PATIENCE_MS } from "./support/wait.mjs";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const scratch = fs.mkdtempSync(join(tmpdir(), "voxsync-test-"));
after(() => fs.rmSync(scratch, { recursive: true }));

const prefix = join(scratch, "moved here");
const share = join(prefix, "share");
const env = environment({ PATH: `${join(prefix, "bin")}:${process.env.PATH}`, HOME: join(scratch, "home") });
const cwd = join(scratch, "work");
const execute = (program, ...args) => execFileSync(program, args, { encoding: "utf8", timeout: PATIENCE_MS, env, cwd });

fs.mkdirSync(join(cwd, "shelf"), { recursive: true });
fs.writeFileSync(join(cwd, "ship.vox"), "");
execute("cmake", "--install", buildFolder, "--prefix", join(scratch, "first"));
fs.renameSync(join(scratch, "first"), prefix);

test("an installation that was moved serves the editor, syncs two peers and converts files", () => {
  const printed = execute("bash", inProject("tests/install/serve.sh"), prefix, "voxsyncd");
  assert.match(printed, /serves the editor.*syncs two peers.*imports/s);
});

test("it has the library, the unit, the manual and the notices", () => {
  const notices = fs.readFileSync(join(share, "doc/voxsync/NOTICE"), "utf8").match(/share\/\S+\.txt/g);
  const manual = ["README.md", "LICENSE", "docs/install.md"].map((name) => `share/doc/voxsync/${name}`);
  for (const path of ["include/voxsync.h", "lib/systemd/system/voxsyncd.service", ...manual, ...notices]) {
    assert.ok(fs.existsSync(join(prefix, path)), path);
  }
});

test("a build without the editor installs nothing, unless a component is named", () => {
  // The build's script, for a share/ that lacks the one file.
  const lacking = join(scratch, "lacking");
  fs.cpSync(join(buildFolder, "share"), join(lacking, "share"), { recursive: true });
  fs.rmSync(join(lacking, "share/voxsync/web/index.html"));
  const script = fs.readFileSync(join(buildFolder, "cmake_install.cmake"), "utf8");
  fs.writeFileSync(join(lacking, "cmake_install.cmake"), script.replaceAll(`${buildFolder}/share`, `${lacking}/share`));
  const install = ["--install", lacking, "--prefix", join(lacking, "prefix")];
  const { status, stderr } = spawnSync("cmake", install, { encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /index\.html\s+is\s+missing/);
  assert.ok(!fs.existsSync(join(lacking, "prefix")));
  execute("cmake", ...install, "--component", "programs");
  assert.deepEqual(fs.readdirSync(join(lacking, "prefix"), { recursive: true }).sort(), [
    "bin", "bin/voxsync", "bin/voxsyncd",
  ]);
});

for (const [name, page, calls] of [
  ["voxsync", "man1/voxsync.1", [[], ["export"], ["rollback"]]],
  ["voxsyncd", "man8/voxsyncd.8", [[]]],
]) {
  test(`the man page of ${name} is well formed, and has each row of its help`, () => {
    execute("mandoc", "-Tlint", "-Wwarning", join(share, "man", page));
    const words = (text) => text.replace(/.[\b]/g, "").replace(/\s+/g, " ");
    const text = words(execute("mandoc", "-Tascii", "-Owidth=500", join(share, "man", page)));
    const rows = calls.flatMap((call) => run(name, [...call, "--help"]).stdout.match(/^ {2}.*/gm));
    for (const row of rows) assert.ok(text.includes(words(row)), row);
  });
}

// Each gives what its shell offers for the last word of a line.
const SHELLS = {
  bash: (line) =>
    execute("bash", "-c", `
      . /usr/share/bash-completion/bash_completion
      COMP_LINE=$2 COMP_POINT=\${#2}
      read -ra COMP_WORDS <<<"$2"
      COMP_CWORD=$((\${#COMP_WORDS[@]} - 1))
      . "$1/bash-completion/completions/$COMP_WORDS" && "_$COMP_WORDS"
      printf '%s\\n' "\${COMPREPLY[@]}"`, "bash", share, line),
  fish: (line) =>
    execute("fish", "--no-config", "-c", `
      for file in $argv[1]/fish/vendor_completions.d/*; source $file; end
      complete --do-complete $argv[2] | cut -f1`, share, line),
  // It completes only at a terminal. The widget inserts every match, and writes the line down.
  zsh: (line) =>
    execute("zsh", "-fc", `
      zmodload zsh/zpty
      export SHARE=$1
      zpty shell zsh -fi
      zpty -w shell 'fpath+=("$SHARE/zsh/site-functions"); autoload compinit; compinit -u -d ../zcompdump'
      zpty -w shell 'all() { _main_complete; compstate[insert]=all }; zle -C all complete-word all'
      zpty -w shell 'tell() { zle all; print -r -- $BUFFER >../line; exit }; zle -N tell; bindkey "^I" tell'
      zpty -w shell "$2"$'\\t'
      while zpty -r shell ignored; do :; done
      print -l -- \${=$(<../line)}`, "zsh", share, line).split("\n").slice(line.split(" ").length - 1).join("\n"),
};

for (const [shell, complete] of Object.entries(SHELLS)) {
  test(`${shell} completes commands, their own options, choices and files`, () => {
    const offers = (line) => complete(line).split("\n").filter(Boolean).map((word) => word.replace(/[/=]$/, "")).sort();
    assert.deepEqual(offers("voxsync und"), ["undelete"]);
    assert.deepEqual(offers("voxsync --url x imp"), ["import"]);
    assert.deepEqual(offers("voxsync export world --on"), ["--onto"]);
    assert.ok(!offers("voxsync list --on").includes("--onto"));
    assert.deepEqual(offers("voxsync import world sh"), ["shelf", "ship.vox"]);
    assert.deepEqual(offers("voxsyncd --data sh"), ["shelf"]);
    assert.deepEqual(offers("voxsyncd --log-format js"), ["json"]);
    assert.deepEqual(offers("voxsyncd token --tt"), ["--ttl"]);
  });
}

test("root leaves no file of its own in another user's data folder", { skip: process.getuid() !== 0 }, (t) => {
  const data = fs.mkdtempSync(join(tmpdir(), "voxsync-test-"));
  t.after(() => fs.rmSync(data, { recursive: true }));
  fs.chownSync(data, 7464, 7465);
  execute(binary("voxsyncd"), "token", "--data", data, "--user", "ada", "--role", "editor");
  const { uid, gid } = fs.statSync(join(data, "secret"));
  assert.deepEqual([uid, gid], [7464, 7465]);
});
