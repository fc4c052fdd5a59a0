import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { silentLog } from "../kube/log.ts";
import { listen } from "./http.ts";

async function serve() {
  const routes = new Map([["POST /size", ({ body }) => ({ status: 200, body: String(body.length) })]]);
  const timeouts = { readTimeout: 60_000, writeTimeout: 60_000 };
  const server = await listen({ host: "127.0.0.1", port: 0 }, routes, timeouts, silentLog);
  onTestFinished(() => (server.close(), server.closeAllConnections()));
  let received = 0;
  // The listener only counts. The server's own loop goes on reading the body.
  server.on("request", (incoming) => incoming.on("data", (chunk) => (received += chunk.length)));
  const url = `http://127.0.0.1:${server.address().port}/size`;
  return {
    open: () => request(url, { method: "POST", agent: false }).on("error", () => undefined),
    hasReceived: (bytes) => vi.waitFor(() => expect(received).toBe(bytes), { timeout: 30_000 }),
    post: async (body) => (await fetch(url, { method: "POST", body })).status,
  };
}

test("slow callers are counted by the memory that their bodies take, until they hang up", async () => {
  const { open, hasReceived, post } = await serve();
  // Each buffer doubles for the last byte, so 17 MB of bodies take 34 MB.
  const callers = Array.from({ length: 285 }, open);
  for (const caller of callers) caller.write(Buffer.alloc(60_000));
  await hasReceived(285 * 60_000);
  for (const caller of callers) caller.write("x");
  await hasReceived(285 * 60_001);
  expect(await post("{}")).toBe(429);

  for (const caller of callers) caller.destroy();
  await vi.waitFor(async () => expect(await post("{}")).toBe(200), { timeout: 30_000 });
});
