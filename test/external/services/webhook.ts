import { expect, test } from "vitest";
import { pushTo } from "../../../src/features/external/push/remote.ts";
import { RequestRefused } from "../../../src/remote/connection.ts";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { differs, eventually, extension, onPeer } from "../../support/index.ts";
import { to } from "../behaviours/pushing.ts";
import { source } from "../contract.ts";
import { startMock } from "../mock.ts";
import { entry, generated } from "../world.ts";

const TOKEN = "made-up";
const KEY = "{{ or .remoteRef.key .remoteRef.remoteKey }}";
const DOCUMENT = `{"id":12,"share":0.25,"on":true,"none":null,"list":[["a"],"b"],"object":{"z":"<","a":1.50},
  "text":"{\\"inner\\":\\"one\\"}","fields":[{"name":"x","value":"first"},{"name":"y","value":"second"}]}`;

async function start() {
  const secrets = new Map();
  /** Answers to the writes of some keys. */
  const answers = new Map();
  const mock = await startMock(({ method, path, headers, body, query }) => {
    if (path === "/echo")
      return { json: { method, query, body: `${body}`, team: headers["x-team"], user: headers.authorization } };
    if (path === "/document") return { body: DOCUMENT };
    // The peer deletes without its Secrets.
    if (headers["x-token"] !== TOKEN && !(onPeer && method === "DELETE")) return { status: 401 };
    const key = decodeURIComponent(path.slice("/secrets/".length));
    if (method === "GET") return secrets.has(key) ? { body: secrets.get(key) } : { status: 404 };
    if (answers.has(key)) return answers.get(key)();
    if (method === "DELETE") return { status: secrets.delete(key) ? 204 : 404 };
    return secrets.set(key, body) && { status: 204 };
  });
  function config(ref) {
    const secretRef = ref(TOKEN);
    const headers = { "X-Token": `{{ with .login }}{{ index . "${secretRef.key}" }}{{ end }}` };
    // The peer's default body cannot name a key with a dash.
    const body = onPeer ? "{{ index .remoteRef (or .remoteRef.remoteKey `none`) }}" : undefined;
    return { url: `${mock.url}/secrets/${KEY}`, headers, body, secrets: [{ name: "login", secretRef }] };
  }
  return { mock, secrets, answers, config, plant: (key, values) => secrets.set(key, JSON.stringify(values)) };
}

function alone(connect, { mock, secrets }) {
  const push = (provider, key, replace = true) =>
    pushTo({ provider, key, namespace: "shop" }, [{ value: Buffer.from("new"), source }], replace);

  test("a key cannot climb out of the URL's folder", async () => {
    const provider = await connect();
    for (const key of ["..", "a/../b"]) expect(() => provider.locate(key)).toThrow(/"\.\." part/);
    await provider.read("a/b c?d#e", {});
    expect(mock.requests.at(-1).path).toBe("/secrets/a%2Fb+c%3Fd%23e");
  });

  test("a property or version cannot climb out either", async () => {
    const url = `${mock.url}/secrets/${KEY}/{{ .remoteRef.version }}/{{ index .remoteRef "property" }}`;
    const provider = await connect({ url });
    for (const options of [{ version: "..", property: "other" }, { property: "../other" }, { property: "..\\other" }])
      await expect(provider.read("shop", options)).rejects.toThrow(/"\.\." part/);
  });

  test("under allowed-paths, a variable cannot break out of the body or of jsonPath", async () => {
    const limited = { access: { mayRead: (path) => path.startsWith("shop/") } };
    const key = 'shop/a","key":"other';
    for (const changes of [{ body: `{"key":"${KEY}"}` }, { result: { jsonPath: `$["${KEY}"]` } }]) {
      const provider = await connect(changes, limited);
      await expect(provider.read(key, {})).rejects.toMatchObject({ reason: "Forbidden" });
      await expect(push(provider, key)).rejects.toMatchObject({ reason: "Forbidden" });
      expect(await provider.read("shop/a b", { property: "$[0]" })).toBeUndefined();
    }
    expect(await (await connect({}, limited)).read(key, {})).toBeUndefined();
  });

  test("a pushed value cannot take the place of a variable", async () => {
    const provider = await connect({ url: `${mock.url}/secrets/{{ .remoteRef.namespace }}/${KEY}` });
    for (const key of ["namespace", "key", "remoteKey"])
      await expect(push(provider, key)).rejects.toThrow(/Choose another remoteKey/);
    expect(await push(provider, "version")).toBe("written");
    expect([...secrets.keys()].filter((key) => key.includes("new"))).toEqual([]);
  });

  test("a namespace with its own credentials cannot pause a ClusterSecretStore for others", async () => {
    const shared = new SharedObjects();
    const read = async (access) => (await connect({}, { shared, access: { trusted: true, ...access } })).read("no", {});
    mock.fault = () => ({ status: 429, headers: { "retry-after": "90" } });
    const labelledSecret = async () => new Map([["key", Buffer.from("another")]]);
    await expect(read({ namespace: "other", labelledSecret })).rejects.toMatchObject({ reason: "Throttled" });
    mock.fault = undefined;
    expect(await read({})).toBeUndefined();
  });

  test("a 409 is known for a refusal of the write", async () => {
    mock.fault = ({ method }) => (method === "POST" ? { status: 409 } : undefined);
    await expect(push(await connect(), "taken")).rejects.toBeInstanceOf(RequestRefused);
  });

  test("the rendered URL is guarded, and a rendered host is not shown", async () => {
    const provider = await connect(
      { url: "http://{{ .login.key }}.invalid/" },
      { environment: { allowedServers: ["listed"] } },
    );
    const failure = await provider.read("app", {}).catch((error) => error);
    expect([failure.reason, failure.message.includes(TOKEN)]).toEqual(["ForbiddenServer", false]);
  });

  test("a store with a method of its own pushes without reading, and refuses IfNotExists", async () => {
    const [provider, sent] = [await connect({ method: "PUT" }), mock.requests.length];
    await expect(push(provider, "blind", false)).rejects.toThrow(/IfNotExists cannot work/);
    expect(await push(provider, "blind")).toBe("written");
    expect([mock.requests.slice(sent).map(({ method }) => method), `${secrets.get("blind")}`]).toEqual([
      ["PUT"],
      "new",
    ]);
  });

  test("a read-only run does not send a push that is a GET", async () => {
    const sent = mock.requests.length;
    await push(await connect({ method: "GET" }, { environment: { readOnly: true } }), "by-get");
    expect(mock.requests.length).toBe(sent);
  });

  test("a faulty jsonPath, and a reply that is not JSON, are named", async () => {
    secrets.set("page", "<html>").set("json", "{}");
    const whole = async (key, jsonPath) => (await (await connect({ result: { jsonPath } })).read(key, {})).whole();
    await expect(whole("page", "$.a")).rejects.toThrow(/the reply is not JSON/);
    await expect(whole("json", "$[")).rejects.toThrow(/not a JSONPath/);
    await expect(whole("json", "$.a")).rejects.toThrow(/selects nothing/);
  });
}

function inCluster(setUp, { mock, secrets, answers }) {
  const withDocument = () => setUp({ url: `${mock.url}/document`, result: { jsonPath: "{{ .remoteRef.property }}" } });

  test("jsonPath gives each kind of value, and an array its first", async () => {
    const t = await withDocument();
    const paths = {
      id: ["$.id", "12"],
      on: ["$.on", "true"],
      none: ["$.none", ""],
      list: ["$.list", "a"],
      object: ["$.object", '{"a":1.5,"z":"\\u003c"}'],
      filter: ['$.fields[?(@.name=="y")].value', "second"],
      bare: ['$.fields[?@.name=="x"].value', "first"],
    };
    await t.declare({ data: Object.entries(paths).map(([name, [path]]) => entry(name, "any", path)) });
    await t.holds("app", Object.fromEntries(Object.entries(paths).map(([name, [, value]]) => [name, value])));
  });

  test("a number keeps its fraction", differs("webhook-numbers"), async () => {
    const t = await withDocument();
    await t.declare({ data: [entry("share", "any", "$.share")] });
    await t.ready("app");
    expect(await t.data("app")).toEqual({ share: "0.25" });
  });

  test("extract takes an object, or a string that holds one", async () => {
    const t = await withDocument();
    await t.declare({ dataFrom: ["$", "$.text"].map((property) => ({ extract: { key: "any", property } })) });
    const spelt = { id: "12", share: "0.25", none: "", list: '[["a"],"b"]', object: '{"a":1.5,"z":"\\u003c"}' };
    await t.holds("app", expect.objectContaining({ ...spelt, inner: "one" }));
  });

  test("the URL gets escaped variables, and the body and headers raw ones", async () => {
    const t = await setUp({
      url: `${mock.url.replace("//", "//user:p%40ss@")}/echo?key={{ .remoteRef.key }}&version={{ .remoteRef.version }}`,
      method: "POST",
      body: "{{ .remoteRef.key }} {{ .remoteRef.absent }} {{ .remoteRef.property | upper }}",
      headers: { "X-Team": "{{ .remoteRef.namespace }}" },
    });
    await t.declare({ dataFrom: [{ extract: { key: "a&b c", version: "2", property: "p" } }] });
    const query = '{"key":"a\\u0026b c","version":"2"}';
    await t.holds("app", {
      method: "POST",
      query,
      body: "a&b c <no value> P",
      team: t.ns,
      user: `Basic ${btoa("user:p@ss")}`,
    });
  });

  test("a Secret without the label is not given to the templates", async () => {
    const t = await setUp();
    await t.store("other", {
      webhook: { url: `${mock.url}/echo`, secrets: [{ name: "root", secretRef: { name: "root" } }] },
    });
    await t.declare({ secretStoreRef: { name: "other" }, data: [entry("all", "any", "")] });
    await t.failing("app", /lacks the label external-secrets.io\/type: webhook/);
  });

  test("a push's body can name the key and the value", async () => {
    const t = await setUp({
      method: "PUT",
      body: "{{ .remoteRef.secretKey }}={{ index .remoteRef .remoteRef.remoteKey }}",
    });
    await t.secret("source", { password: "one" });
    await t.push({ data: [to(t.key(), "ignored", "password")] });
    await eventually(() => expect(`${secrets.get(t.key())}`).toBe("password=one"));
  });

  test("a push is listed before it is sent, and stays listed only if it may have arrived", extension, async () => {
    const t = await setUp();
    const listed = async (name) => Object.keys((await t.get("PushSecret", name)).status.syncedPushSecrets ?? {});
    const atWrite = {};
    for (const [name, status] of [
      ["unsure", 500],
      ["refused", 403],
    ]) {
      answers.set(t.key(name), async () => ((atWrite[name] ??= await listed(name)), { status }));
      await t.secret("source", { password: "one" });
      await t.push({ data: [to(t.key(name), undefined, "password")] }, name);
      await t.failing(name, new RegExp(String(status)), "PushSecret");
    }
    expect(atWrite).toEqual({ unsure: ["SecretStore/store"], refused: ["SecretStore/store"] });
    expect(await listed("unsure")).toEqual(["SecretStore/store"]);
    await eventually(async () => expect(await listed("refused")).toEqual([]));
  });

  test("the Webhook generator gives the fields of its reply", async () => {
    const t = await setUp();
    await t.generator("Webhook", "hook", { url: `${mock.url}/document`, result: { jsonPath: "$.fields[1]" } });
    await t.declare({ dataFrom: [generated("Webhook", "hook")] });
    await t.holds("app", { name: "y", value: "second" });
  });
}

export const service = {
  name: "webhook",
  title: "Webhook",
  start,
  traits: {
    ...{ readsWhole: true, readsByProperty: true, ignoresProperty: true, ignoresVersions: true, keepsNoMarks: true },
    ...{ takesAnyReply: true, checkAndSet: false, validates: false, binary: true },
  },
  alone,
  inCluster,
};
