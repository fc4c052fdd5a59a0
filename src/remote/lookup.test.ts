// The resolver is a stand-in that answers when it is told to. No name is sent anywhere.
import dns from "node:dns";
import { once } from "node:events";
import { createServer } from "node:http";
import { syncBuiltinESMExports } from "node:module";
import { setImmediate, setTimeout as sleep } from "node:timers/promises";
import { beforeEach, expect, test, vi } from "vitest";
import { Budget } from "../budget/budget.ts";
import { outsideBudget, withBudget } from "../budget/current.ts";
import { onThread } from "../budget/threads.ts";
import { AwsHandler } from "./aws/handler.ts";
import { Server } from "./http.ts";
import { fairLookup } from "./lookup.ts";

const waiting = [];

beforeEach(() => {
  const { lookup } = dns;
  const spy = vi.spyOn(dns, "lookup").mockImplementation((name, options, answer) => {
    if (name === "broken.test") throw new Error("not a name");
    if (["healthy.test", "127.0.0.1"].includes(name)) lookup("127.0.0.1", options, answer);
    else waiting.push({ name, answer });
  });
  syncBuiltinESMExports();
  return async () => {
    await failAll();
    spy.mockRestore();
    syncBuiltinESMExports();
  };
});

const asked = () => waiting.map(({ name }) => name);
const LIMITS = { bytes: 1 << 20, cpuMs: 60_000, cryptoMs: 60_000, timeoutMs: 60_000 };
const inNamespace = (namespace, work) => withBudget(new Budget(namespace, LIMITS), work);
const resolve = (namespace, name, timeoutMs = 30_000) =>
  inNamespace(
    namespace,
    () => new Promise((done) => fairLookup(false, timeoutMs)(name, {}, (...answer) => done(answer))),
  );

async function failAll() {
  for (await setImmediate(); waiting.length > 0; await setImmediate())
    waiting.shift().answer(Object.assign(new Error("no answer"), { code: "EAI_AGAIN" }));
}

test.for([
  ["a namespace's store", false, () => "silent.test"],
  ["a namespace's many stores", false, (index) => `silent-${index}.test`],
  ["an administrator's store", true, () => "silent.test"],
])("names of %s that get no answer take one thread, and other stores connect", async ([, isTrusted, nameOf]) => {
  const listener = createServer((_, response) => response.setHeader("connection", "close").end("{}"));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const environment = { timeoutMs: 30_000, allowedServers: [] };
  // A login is made outside the budget, and still counts for its namespace.
  const logIn = (namespace, host, trusted) => {
    const server = new Server(`http://${host}`, { proxy: null }, { access: { trusted }, environment });
    const send = () => server.send({ method: "GET", path: "/", headers: {} }).finally(() => server.close());
    return inNamespace(namespace, () => outsideBudget(send));
  };
  const silent = Promise.allSettled(Array.from({ length: 16 }, (_, index) => logIn("hog", nameOf(index), isTrusted)));

  for (const trusted of [false, true])
    expect((await logIn("other", `healthy.test:${listener.address().port}`, trusted)).status).toBe(200);
  expect(asked()).toEqual([nameOf(0)]);

  await failAll();
  for (const { reason } of await silent) expect(reason.message).toMatch(/has a name that does not resolve/);
  listener.close();
});

test("those who wait for one name share its answer, which is not kept", async () => {
  const first = [resolve("team", "vault.test"), resolve("team", "vault.test")];
  await setImmediate();
  waiting.shift().answer(null, "10.0.0.7", 4);
  expect(await Promise.all(first)).toEqual(Array(2).fill([null, "10.0.0.7", 4]));
  expect(asked()).toEqual([]);

  const later = resolve("team", "vault.test");
  await setImmediate();
  waiting.shift().answer(null, "10.0.0.8", 4);
  expect(await later).toEqual([null, "10.0.0.8", 4]);
});

test("AWS's names count for the namespace, which chooses their region", async () => {
  vi.stubEnv("no_proxy", "*").stubEnv("NO_PROXY", "*");
  const handler = new AwsHandler(30_000);
  const send = (hostname) =>
    inNamespace("hog", () => handler.handle({ protocol: "http:", method: "GET", hostname, path: "/", headers: {} }));
  const sent = Promise.allSettled(["sts.one.test", "sts.two.test"].map(send));
  await vi.waitFor(() => expect(asked()).not.toEqual([]));
  expect(await resolve("other", "healthy.test")).toEqual([null, "127.0.0.1", 4]);
  expect(asked()).toEqual(["sts.one.test"]);
  await failAll();
  expect((await sent).map(({ reason }) => reason.code)).toEqual(["EAI_AGAIN", "EAI_AGAIN"]);
});

test("a lookup that everyone has given up is dropped before it begins", async () => {
  void resolve("team", "silent.test");
  const abandoned = resolve("team", "abandoned.test", 1);
  void resolve("team", "wanted.test", 1);
  void resolve("team", "wanted.test");
  await sleep(5);
  waiting.shift().answer(null, "10.0.0.7", 4);
  expect((await abandoned)[0].code).toBe("ETIMEDOUT");
  await setImmediate();
  expect(asked()).toEqual(["wanted.test"]);
});

test("a lookup counts towards its namespace's three threads", async () => {
  void resolve("hog", "silent.test");
  await setImmediate();
  const ends = [];
  const long = [1, 2, 3].map(() => inNamespace("hog", () => onThread(() => new Promise((end) => ends.push(end)))));
  expect(await resolve("other", "healthy.test")).toEqual([null, "127.0.0.1", 4]);
  expect(ends).toHaveLength(2);

  await failAll();
  for (const end of ends) end();
  await Promise.all(long);
});

test("a resolver that throws is answered as a failure, and its place is given back", async () => {
  expect((await resolve("team", "broken.test"))[0].message).toBe("not a name");
  expect(await resolve("team", "healthy.test")).toEqual([null, "127.0.0.1", 4]);
});
