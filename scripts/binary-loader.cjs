// The start of the binary, and of each of its threads. It runs the files of dist/, which build-binary.js has embedded
// as CommonJS. Each is compiled only when it is needed, from V8's code cache.
/* global require, Buffer */
/* eslint-disable @typescript-eslint/no-require-imports */

/** A thread is started from this function's text, so it uses nothing outside itself but `require`. */
function start(entry) {
  const { isBuiltin } = require("node:module");
  const { getAsset, getRawAsset } = require("node:sea");
  const { Script } = require("node:vm");
  const nameOf = (path) => String(path).split(/[/\\]/).at(-1);

  // The bundle reaches the files beside it in these three ways, besides importing them.
  const adapters = {
    "node:module": (real) => ({ ...real, createRequire: () => load }),
    "node:worker_threads": (real) => ({
      ...real,
      Worker: class extends real.Worker {
        constructor(url, options) {
          super(`(${start})(${JSON.stringify(nameOf(url))})`, { ...options, eval: true });
        }
      },
    }),
    // Only 1Password's SDK is given this one, to read its WebAssembly.
    "fs in onepassword-sdk.cjs": (real) => ({
      ...real,
      readFileSync: (path, ...rest) =>
        nameOf(path) === "core_bg.wasm" ? Buffer.from(getRawAsset("core_bg.wasm")) : real.readFileSync(path, ...rest),
    }),
  };

  const modules = new Map();
  function load(id, importer) {
    if (isBuiltin(id)) return (adapters[id] ?? adapters[`${id} in ${importer}`])?.(require(id)) ?? require(id);
    // A package's optional dependency is never taken from the user's disk.
    if (!id.startsWith("./"))
      throw Object.assign(new Error(`Cannot find module '${id}'`), { code: "MODULE_NOT_FOUND" });
    const name = nameOf(id);
    if (!modules.has(name)) {
      const module = { exports: {} };
      modules.set(name, module);
      const cachedData = new Uint8Array(getRawAsset(`${name}.cache`));
      const run = new Script(getAsset(name, "utf8"), { filename: name, cachedData }).runInThisContext();
      run(module, module.exports, (other) => load(other, name), ".");
    }
    return modules.get(name).exports;
  }

  load(`./${entry}`);
}

start("sealwright.js");
