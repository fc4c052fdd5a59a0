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
  // `npm install --global <git URL>` hands its own flags down to this script, and installs no build tools itself.
  const args = ["ci", "--include=dev", "--ignore-scripts", "--global=false", "--location=project"];
  // On Windows npm is a batch file, which only a shell can start.
  const { status } = spawnSync(["npm", ...args].join(" "), { cwd: root, stdio: "inherit", shell: true });
  if (status !== 0) process.exit(status ?? 1);
}
