// Runs `npm ci` when node_modules is missing or was installed from another lockfile, so one command sets up a clone.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const root = new URL("..", import.meta.url);
const packagesOf = (file) => {
  const path = new URL(file, root);
  return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")).packages : {};
};

const installed = packagesOf("node_modules/.package-lock.json");
const stale = Object.entries(packagesOf("package-lock.json")).some(
  ([path, { version, optional }]) => path !== "" && !optional && installed[path]?.version !== version,
);

if (stale) {
  const { status } = spawnSync("npm", ["ci", "--include=dev", "--ignore-scripts"], { cwd: root, stdio: "inherit" });
  process.exit(status ?? 1);
}
