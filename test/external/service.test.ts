// The client that the REST stores share.
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { Service, tokenFor } from "../../src/remote/service.ts";
import { SharedObjects } from "../../src/remote/shared.ts";
import { connectionFor } from "./contract.ts";
import { startMock } from "./mock.ts";

afterEach(() => void vi.useRealTimers());
const later = (seconds) => vi.setSystemTime(Date.now() + seconds * 1000);

async function setUp({ onTestFinished }) {
  const state = { logins: 0, valid: new Set() };
  const mock = await startMock(({ path, headers, json }) => {
    if (path !== "/login") return state.valid.has(headers.authorization) ? { json: {} } : { status: 401 };
    state.logins++;
    if (json.user === "unknown") return { status: 400 };
    state.valid.add(`Bearer ${state.logins}`);
    return { json: { token: String(state.logins) } };
  });
  onTestFinished(mock.stop);
  const shared = new SharedObjects();
  function ask(user = "shop", call = {}) {
    const logIn = async (exchange) => {
      const login = { name: "Login", path: "/login", json: { user }, cure: "Check the user" };
      return tokenFor((await exchange(mock.url, login, z.object({ token: z.string() }))).token, 100);
    };
    const settings = { provider: "test", title: "Test", url: mock.url, identity: user, logIn };
    const retry = { maxRetries: 2, retryInterval: "1ms" };
    return new Service(settings, connectionFor({ shared, retry })).ask(
      { name: "Read", path: "/a", ...call },
      z.object({}),
    );
  }
  return { mock, state, ask };
}

test("one login serves an identity, until it is about to expire or is revoked", async (context) => {
  const { state, ask } = await setUp(context);
  const many = () => Promise.all(Array.from({ length: 20 }, () => ask()));
  await many();
  later(70);
  await many();
  expect(state.logins).toBe(1);
  later(20);
  await many();
  expect(state.logins).toBe(2);
  state.valid.clear();
  await many();
  expect(state.logins).toBe(3);
});

test("a refused login names its cure, and is not repeated by each object", async (context) => {
  const { state, ask } = await setUp(context);
  for (let round = 0; round < 5; round++) await expect(ask("unknown")).rejects.toThrow(/\(400\). Check the user.$/);
  expect(state.logins).toBe(1);
});

test("a pause holds one identity only, and doubles while the service names no time", async (context) => {
  const { mock, ask } = await setUp(context);
  await ask();
  vi.setSystemTime(Date.now());
  mock.fault = ({ headers }) => (headers.authorization === "Bearer 1" ? { status: 429 } : undefined);
  const sentAt = [];
  for (let second = 0; second < 16; second++, later(1)) {
    const before = mock.requests.length;
    await expect(ask()).rejects.toMatchObject({ reason: "Throttled" });
    if (mock.requests.length > before) sentAt.push(second);
  }
  expect(sentAt).toEqual([0, 1, 3, 7, 15]);
  expect(await ask("bank")).toEqual({});
});

test("Retry-After may be a date, and a throttled login pauses too", async (context) => {
  const { mock, ask } = await setUp(context);
  mock.fault = () => ({ status: 429, headers: { "retry-after": new Date(Date.now() + 600_000).toUTCString() } });
  await expect(ask()).rejects.toMatchObject({ reason: "Throttled" });
  mock.fault = undefined;
  later(590);
  await expect(ask()).rejects.toMatchObject({ reason: "Throttled" });
  expect(mock.requests).toHaveLength(1);
  later(20);
  expect(await ask()).toEqual({});
});

test("a read is repeated after a 5xx, and a write is not", async (context) => {
  const { mock, ask } = await setUp(context);
  await ask();
  mock.fault = () => ({ status: 502 });
  for (const call of [{}, { json: {} }])
    await expect(ask("shop", call)).rejects.toMatchObject({ reason: "Unreachable" });
  expect(mock.requests.slice(2).map(({ method }) => method)).toEqual(["GET", "GET", "GET", "POST"]);
});

test("a page is not taken for the empty answer to a write", async (context) => {
  const { mock } = await setUp(context);
  const service = new Service(
    { provider: "test", title: "Test", url: mock.url, identity: "", logIn: "" },
    connectionFor(),
  );
  const remove = () => service.ask({ name: "Delete", method: "DELETE", path: "/a" }, z.unknown());
  mock.fault = () => ({ status: 204 });
  expect(await remove()).toBeUndefined();
  mock.fault = () => ({ body: "<html>Sign in</html>" });
  await expect(remove()).rejects.toMatchObject({ reason: "InvalidReply" });
});

test("a query's values stay values", async (context) => {
  const { mock, ask } = await setUp(context);
  const query = { filter: 'title eq "a&b=c#d+é"', absent: undefined };
  await ask("shop", { path: "/a?fixed=1", query });
  expect(mock.requests.at(-1).query).toEqual({ fixed: "1", filter: query.filter });
});
