// Loaded with --require, it stands in for 1Password's SDK in the worker, whose protocol is private. Each call becomes one
// request through the worker's fetch. A token of the real form still gets the real SDK.
/* global require, fetch */
// eslint-disable-next-line @typescript-eslint/no-require-imports
const Module = require("node:module");

async function standIn({ auth }) {
  async function send(name, ...args) {
    const reply = await fetch(`${auth}/${name}`, { method: "POST", body: JSON.stringify(args) });
    if (reply.status === 404) throw new Error("resource not found");
    const answer = await reply.json();
    if (!reply.ok) throw new Error(answer.message);
    return answer;
  }
  const calls = (group, ...names) =>
    Object.fromEntries(names.map((name) => [name, (...args) => send(`${group}.${name}`, ...args)]));
  await send("login");
  return {
    vaults: calls("vaults", "list"),
    items: { ...calls("items", "list", "get", "create", "put", "delete"), files: calls("files", "read") },
    secrets: calls("secrets", "resolve"),
    environments: calls("environments", "getVariables"),
  };
}

const load = Module._load;
Module._load = (request, ...rest) =>
  request === "./onepassword-sdk.cjs"
    ? {
        createClient: (login) => (login.auth.startsWith("ops_") ? load(request, ...rest).createClient : standIn)(login),
      }
    : load(request, ...rest);
