// The SDK reads its WebAssembly from beside its own file, which only a CommonJS bundle can name. See scripts/build.js.
/* global module, require */
// eslint-disable-next-line @typescript-eslint/no-require-imports
module.exports = require("@1password/sdk");
