// Runs the files of dist/, which are CommonJS. Each is compiled only when it is needed, from V8's code cache.
/* global module, process, require */
/* eslint-disable @typescript-eslint/no-require-imports */

/**
 * The program starts from this function's text, so it uses nothing outside itself but `require` and `process`.
 * `read` returns a file's bytes, or nothing if there is no such file. `external` supplies what is not in the bundle.
 */
module.exports = function createLoader({ folder, read, external }) {
  const { Script } = require("node:vm");
  // V8 refuses the cache of another version, but may crash on that of another platform.
  const cacheFolder = `cache/${process.versions.v8}-${process.platform}-${process.arch}`;
  const loaded = new Map();
  const loading = require("node:diagnostics_channel").tracingChannel("sealwright.load");

  function compile(name) {
    const source = read(name);
    if (!source) throw new Error(`${folder}/${name} is missing. Install Sealwright again.`);
    return new Script(`(function (module, exports, require, __filename, __dirname) {${source}\n})`, {
      filename: name,
      cachedData: read(`${cacheFolder}/${name}`),
    });
  }

  function run(name) {
    const [module, script] = [{ exports: {} }, compile(name)];
    loaded.set(name, { module, script });
    try {
      script.runInThisContext()(module, module.exports, (other) => load(other, name), `${folder}/${name}`, folder);
    } catch (error) {
      loaded.delete(name);
      throw error;
    }
  }

  function load(id, importer) {
    if (!id.startsWith("./")) return external(id, importer);
    const name = id.slice(2);
    if (!loaded.has(name)) loading.traceSync(() => run(name));
    return loaded.get(name).module.exports;
  }

  /** A file's cache, with every function that has run so far. */
  const cacheOf = (name) => (loaded.get(name)?.script ?? compile(name)).createCachedData();

  return { load, cacheFolder, cacheOf };
};
