// Shows that the suites can fail: breaks each promise in a copy of the source, and expects its test to notice.
// Arguments name the promises to break; by default all.
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { breakages } from "./breakages.js";

const root = fileURLToPath(new URL("../..", import.meta.url));
const files = execFileSync("git", ["ls-files", "-co", "--exclude-standard"], { cwd: root, encoding: "utf8" });
const wanted = process.argv.slice(2).map(Number);

/** The first assertion that failed. A failure of any other kind, such as of the build, shows nothing. */
function attempt({ file, from, to, test }) {
  const copy = mkdtempSync(join(tmpdir(), "sealwright-sabotage-"));
  try {
    for (const path of files.trim().split("\n")) cpSync(join(root, path), join(copy, path));
    symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
    const source = readFileSync(join(copy, file), "utf8");
    writeFileSync(
      join(copy, file),
      source.replace(from, () => to),
    );
    const env = { ...process.env, NO_COLOR: "1", npm_lifecycle_event: "" };
    const vitest = ["node_modules/vitest/vitest.mjs", "run", "--bail=1", ...test];
    const { stderr } = spawnSync(process.execPath, vitest, { cwd: copy, env, encoding: "utf8" });
    return /FAIL +(.*)\n(?: FAIL.*\n)*(?:AssertionError|Error: still false)/.exec(stderr)?.[1];
  } finally {
    rmSync(copy, { recursive: true, force: true });
  }
}

for (const breakage of breakages.filter(({ promise }) => wanted.length === 0 || wanted.includes(promise))) {
  const caughtBy = attempt(breakage);
  console.log(`${breakage.promise}. ${breakage.fault}: ${caughtBy ? `caught by ${caughtBy}` : "NOT CAUGHT"}`);
  if (!caughtBy) process.exitCode = 1;
}
