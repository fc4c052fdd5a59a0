// The stores that are tested against mocks, each by itself: the contract, and the faults of a service.
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, describe, expect, test, vi } from "vitest";
import { providers } from "../../src/features/external/providers/index.ts";
import { pushTo } from "../../src/features/external/push/remote.ts";
import { SharedObjects } from "../../src/remote/shared.ts";
import { connectionFor, source, underContract } from "./contract.ts";
import { services } from "./services.ts";

const folder = await mkdtemp(join(tmpdir(), "sealwright-services-"));
const running = await Promise.all(services.map(async (service) => ({ ...service, started: await service.start() })));
await writeFile(join(folder, "ca.pem"), running.map(({ started }) => started.mock.ca ?? "").join("\n"));
vi.stubEnv("SSL_CERT_FILE", join(folder, "ca.pem"));
for (const { started } of running) for (const pair of Object.entries(started.env ?? {})) vi.stubEnv(...pair);
afterAll(() => rm(folder, { recursive: true }));

describe.for(running)("$title", ({ name, traits = {}, alone, started }) => {
  const { mock, plant, config } = started;
  const definition = providers.get(name);
  const { prefix = "", spell = String } = traits;
  const keyOf = (key) => prefix + spell(key);
  const connect = async (changes = {}, connection?) => {
    const spec = { ...config((value) => ({ name: value, key: "key" })), ...changes };
    return definition.connect(definition.schema.parse(spec), connectionFor(connection));
  };
  afterEach(() => {
    mock.fault = undefined;
    vi.useRealTimers();
    expect(mock.violations.splice(0)).toEqual([]);
  });
  afterAll(() => mock.stop());

  describe("contract", () => {
    const shared = new SharedObjects();
    underContract({
      ...traits,
      plant,
      readOnly: definition.readOnly,
      open: (options) => connect({}, { shared, ...options }),
    });
  });

  const asks = {
    read: (provider) => provider.read(keyOf("absent"), {}),
    find: (provider) => provider.find?.({ name: {} }, () => true),
    open: (provider) => provider.open?.(keyOf("absent"), undefined),
  };
  test.for([
    ["a refusal", { status: 403, json: { message: "quoted" } }, /^(Denied|LoginFailed)$/],
    ["a revoked token", { status: 401, json: { message: "quoted" } }, /^LoginFailed$/],
    ["an outage", { status: 503, body: "quoted" }, /^Unreachable$/],
    ["a broken connection", "hang up", /^Unreachable$/],
    ["a proxy's 404", { status: 404, body: "<html>quoted</html>" }, /^(InvalidReply|LoginFailed)$/],
    ["a sign-in page", { body: "<html>quoted</html>" }, /^InvalidReply$/],
    ["an empty object", { json: {} }, /^InvalidReply$/],
  ])("%s is a failure and not absence, and is not quoted", async ([title, fault, reason], { skip }) => {
    skip(traits.takesAnyReply === true && /404|page|object/.test(title), "the store has no replies of its own");
    for (const [method, ask] of Object.entries(asks)) {
      // The second round meets the fault after its login.
      for (const loggedIn of [false, true]) {
        const options = { shared: new SharedObjects(), retry: { maxRetries: 0 } };
        mock.fault = undefined;
        const provider = await connect({}, options);
        // An empty list may be spelt so.
        if (!provider[method] || (method === "find" && title === "an empty object")) continue;
        if (loggedIn) await asks.read(provider);
        mock.fault = () => fault;
        const failure = await connect({}, options)
          .then(ask)
          .then(
            () => ({}),
            (error) => error,
          );
        expect(failure.reason, `${method}: ${failure.message}`).toMatch(reason);
        expect(failure.message).not.toContain("quoted");
      }
    }
  });

  test("a 429 pauses every use of the identity until Retry-After", async () => {
    const shared = new SharedObjects();
    const read = async (key) => (await connect({}, { shared })).read(keyOf(key), {});
    await read("first");
    mock.fault = () => ({ status: 429, headers: { "retry-after": "90" }, json: {} });
    await expect(read("second")).rejects.toMatchObject({ reason: "Throttled" });
    mock.fault = undefined;
    const sent = mock.requests.length;
    vi.setSystemTime(Date.now() + 80_000);
    await expect(read("third")).rejects.toThrow(/limiting requests.* until 20/);
    expect(mock.requests.length).toBe(sent);
    vi.setSystemTime(Date.now() + 11_000);
    expect(await read("third")).toBeUndefined();
  });

  test("a namespaced store keeps to --store-allowed-servers", async () => {
    const sent = mock.requests.length;
    const reading = connect({}, { environment: { allowedServers: ["listed.invalid"] } }).then(asks.read);
    await expect(reading).rejects.toMatchObject({ reason: "ForbiddenServer" });
    expect(mock.requests.length).toBe(sent);
  });

  test("a read-only run logs in and reads, and writes nothing", async () => {
    await plant(keyOf("dry"), { password: "one" });
    const provider = await connect({}, { environment: { readOnly: true } });
    expect((await provider.read(keyOf("dry"), {})).fields().get("password").toString()).toBe("one");
    const destination = { provider, key: keyOf("dry-push"), options: undefined, namespace: "shop" };
    if (provider.open) await pushTo(destination, [{ property: "a", value: Buffer.from("1"), source }], true);
    expect(await (await connect()).read(keyOf("dry-push"), {})).toBeUndefined();
  });

  alone?.(connect, started);
});
