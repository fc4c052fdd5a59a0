// Builds the package for `npm pack`, and for an install from a git URL.
import { existsSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

await import("./install.js");
await import("./build.js");

// To prepare a git URL, npm runs `npm install` in a temporary clone. Under --global that inner install replaces the
// folder that we are about to be unpacked into with a link to the clone, which is then deleted. Put the folder back.
const { _PACOTE_NO_PREPARE_: preparingClone, npm_config_global_prefix: prefix } = process.env;
if (preparingClone && prefix) {
  const target = join(prefix, "lib/node_modules/sealwright");
  if (existsSync(target) && realpathSync(target) === realpathSync(fileURLToPath(new URL("..", import.meta.url)))) {
    unlinkSync(target);
    mkdirSync(target);
  }
}
