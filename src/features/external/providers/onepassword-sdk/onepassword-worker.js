// The thread that runs 1Password's SDK for one token, one call at a time. It is plain JavaScript because Node starts it
// from this file when the program is not bundled. thread.ts describes the messages.
import { createRequire } from "node:module";
import { parentPort, workerData } from "node:worker_threads";

const { Request, Response } = globalThis;
const awaited = new Map();
let requests = 0;

// The SDK's only way to the network. The main thread makes each request, through the address guard.
globalThis.fetch = async (input, options) => {
  const request = new Request(input, options);
  const { url, method } = request;
  const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
  const id = requests++;
  const answer = await new Promise((resolve) => {
    awaited.set(id, resolve);
    parentPort.postMessage({ id, request: { url, method, headers: Object.fromEntries(request.headers), body } });
  });
  if (!answer) throw new TypeError("the request failed");
  const response = new Response(answer.bytes.length > 0 ? answer.bytes : null, answer);
  return Object.defineProperty(response, "url", { value: url });
};

// What the SDK prints could quote a value.
for (const level of ["debug", "error", "info", "log", "warn"]) console[level] = () => undefined;

const { createClient } = createRequire(import.meta.url)("./onepassword-sdk.cjs");

const calls = {
  VaultsList: ({ vaults }) => vaults.list(),
  ItemsList: ({ items }, vault) => items.list(vault),
  ItemsGet: ({ items }, vault, id) => items.get(vault, id),
  ItemsCreate: ({ items }, item) => items.create(item),
  ItemsPut: ({ items }, item) => items.put(item),
  ItemsDelete: ({ items }, vault, id) => items.delete(vault, id),
  FilesRead: async ({ items }, vault, id, file) => Uint8Array.from(await items.files.read(vault, id, file)),
  Resolve: ({ secrets }, reference) => secrets.resolve(reference),
  EnvironmentsGetVariables: ({ environments }, id) => environments.getVariables(id),
};

let client;

async function run({ name, args }) {
  try {
    client ??= await createClient(workerData);
    return { result: await calls[name](client, ...args) };
  } catch (error) {
    const failure = { text: String(error?.message ?? error), atLogin: !client };
    if (/not authenticated|session expired/.test(failure.text)) client = undefined;
    return { failure };
  }
}

parentPort.on("message", async ({ call, id, answer }) => {
  if (call) return parentPort.postMessage({ outcome: await run(call) });
  awaited.get(id)(answer);
  awaited.delete(id);
});
