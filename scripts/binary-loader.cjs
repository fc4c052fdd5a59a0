// The start of the binary, and of each of its threads. It runs the files of dist/, which build-binary.js has embedded.
/* global module, require, Buffer */
/* eslint-disable @typescript-eslint/no-require-imports */

/** A thread is started from this function's text, so it uses nothing outside itself but `require`. */
module.exports = function start(createLoader, entry) {
  const { isBuiltin } = require("node:module");
  const { getRawAsset } = require("node:sea");
  const nameOf = (path) => String(path).split(/[/\\]/).at(-1);
  const read = (name) => Buffer.from(getRawAsset(name));

  // The bundle reaches the files beside it in these three ways, besides importing them.
  const adapters = {
    "node:module": (real) => ({ ...real, createRequire: () => load }),
    "node:worker_threads": (real) => ({
      ...real,
      Worker: class extends real.Worker {
        constructor(url, options) {
          super(`(${start})(${createLoader}, ${JSON.stringify(nameOf(url))})`, { ...options, eval: true });
        }
      },
    }),
    // Only 1Password's SDK is given this one, to read its WebAssembly.
    "fs in onepassword-sdk.cjs": (real) => ({
      ...real,
      readFileSync: (path, ...rest) =>
        nameOf(path) === "core_bg.wasm" ? read("core_bg.wasm") : real.readFileSync(path, ...rest),
    }),
  };

  function external(id, importer) {
    // A package's optional dependency is never taken from the user's disk.
    if (!isBuiltin(id)) throw Object.assign(new Error(`Cannot find module '${id}'`), { code: "MODULE_NOT_FOUND" });
    return (adapters[id] ?? adapters[`${id} in ${importer}`])?.(require(id)) ?? require(id);
  }

  const { load } = createLoader({ folder: "", read, external });
  load(`./${entry}`);
};
