import { expect, test } from "vitest";
import { differs, onPeer } from "../../support/index.ts";
import { to } from "../behaviours/pushing.ts";
import { openApiDocument, startMock } from "../mock.ts";
import { entry } from "../world.ts";

const TOKEN = "dp.st.made-up";
const claimsOf = (jwt) => JSON.parse(Buffer.from(jwt.split(".")[1], "base64url"));
const spell = (key) => key.toUpperCase().replaceAll("-", "_");

async function start() {
  const secrets = new Map(Object.entries({ DOPPLER_PROJECT: "shop", DOPPLER_CONFIG: "dev" }));
  const logins = [];
  const refusal = (status) => ({ status, json: { messages: ["refused"], success: false } });

  function download({ secrets: only, name_transformer: transformer, format }) {
    const named = [...secrets]
      .filter(([name]) => !only || only.split(",").includes(name))
      .map(([name, value]) => [transformer === "lower-kebab" ? name.toLowerCase().replaceAll("_", "-") : name, value]);
    if (format === "env") return { body: named.map(([name, value]) => `${name}=${JSON.stringify(value)}`).join("\n") };
    return { json: Object.fromEntries(named) };
  }

  function handle({ method, path, query, headers, json }) {
    if (path === "/v3/auth/oidc") {
      logins.push({ identity: json.identity, ...claimsOf(json.token) });
      return { json: { success: true, token: TOKEN, expires_at: new Date(Date.now() + 3600_000).toISOString() } };
    }
    if (![`Bearer ${TOKEN}`, `Basic ${btoa(`${TOKEN}:`)}`].includes(headers.authorization)) return refusal(401);
    if (path === "/v3/projects") return { json: { projects: [], page: 1 } };
    const { project, config } = json ?? query;
    if (project !== "shop" || config !== "dev") return refusal(404);
    if (path === "/v3/configs/config/secrets/download") return download(query);
    if (path === "/v3/configs/config/secret" && method === "DELETE")
      return secrets.delete(query.name) && { status: 204 };
    if (path !== "/v3/configs/config/secrets" || method !== "POST") return undefined;
    for (const [name, value] of Object.entries(json.secrets ?? {})) secrets.set(name, value);
    for (const { name, shouldDelete } of json.change_requests ?? []) if (shouldDelete) secrets.delete(name);
    return { json: { secrets: {} } };
  }

  const document = await openApiDocument("@dopplerhq/mcp-server@1.0.5", "doppler-openapi.json");
  // The peer deletes with a null value, which the document does not allow.
  const mock = await startMock(handle, { document, unchecked: ({ json }) => onPeer && json?.change_requests });
  return {
    mock,
    logins,
    secrets,
    env: { DOPPLER_BASE_URL: mock.url },
    plant: (key, values) => secrets.set(key, JSON.stringify(values)),
    config: (ref) => ({ project: "shop", config: "dev", auth: { secretRef: { dopplerToken: ref(TOKEN) } } }),
  };
}

function alone(connect, { mock, secrets }) {
  test("one download serves all the entries of a sync", async () => {
    secrets.set("FIRST", "1").set("SECOND", "2");
    const [provider, sent] = [await connect(), mock.requests.length];
    const read = await Promise.all(["FIRST", "SECOND"].map((key) => provider.read(key, {})));
    expect([read.map((secret) => `${secret.whole()}`), mock.requests.length - sent]).toEqual([["1", "2"], 1]);
  });

  test("a wrong config is a failure that names the cure", async () => {
    await expect((await connect({ config: "other" })).read("FIRST", {})).rejects.toThrow(/project and config/);
  });

  test("neither format nor a reference gets round allowed-paths", async () => {
    const provider = await connect({ format: "env" }, { access: { mayRead: (path) => path.startsWith("DOPPLER") } });
    await expect(provider.find({}, () => true)).rejects.toMatchObject({ reason: "Forbidden" });
    const snapshot = await provider.open("DOPPLER_MINE", undefined);
    expect(() => snapshot.put([{ value: Buffer.from("${OTHER}") }], {})).toThrow(/outside allowed-paths/);
  });
}

function inCluster(setUp, { logins, secrets }) {
  test("find matches the transformed names, and a read takes the plain ones", async () => {
    const t = await setUp({ nameTransformer: "lower-kebab" });
    secrets.set(t.key("db"), "one").set(t.key("other"), "two");
    await t.declare({
      dataFrom: [{ find: { path: `${t.ns}-`, name: { regexp: "db$" }, tags: { ignored: "yes" } } }],
      data: [entry("other", t.key("other"), "ignored", { version: "7" })],
    });
    await t.holds("app", { [`${t.ns}-db`]: "one", other: "two" });
  });

  test(
    "the keys of one object come from one download, whichever reads it shares",
    differs("doppler-one-download"),
    async (context) => {
      const t = await setUp();
      const [user, password] = [spell(t.key("user")), spell(t.key("password"))];
      const change = (value = String(Math.random())) => secrets.set(user, value).set(password, value);
      const changing = setInterval(change, 5);
      context.onTestFinished(() => clearInterval(changing));
      change();
      const pair = [entry("user", user, ""), entry("password", password, "")];
      const names = Array.from({ length: 12 }, (_, index) => `app-${index}`);
      await t.declare({ data: [pair[0]] });
      const { spec } = await t.get("ExternalSecret", "app");
      await Promise.all(
        names.map(async (name) => {
          await t.externalSecret(`${name}-user`, { secretStoreRef: spec.secretStoreRef, data: [pair[0]] });
          await t.externalSecret(name, { secretStoreRef: spec.secretStoreRef, data: pair });
        }),
      );
      for (const name of names) {
        await t.ready(name);
        const values = await t.data(name);
        expect(values.password).toBe(values.user);
      }
    },
  );

  test("format gives one file", async () => {
    const t = await setUp({ format: "env" });
    await t.declare({ dataFrom: [{ find: { name: { regexp: ".*" } } }] });
    await t.holds("app", { DOPPLER_SECRETS_FILE: expect.stringMatching(/^DOPPLER_PROJECT="shop"\n/) });
  });

  test("a ServiceAccount logs in, with the store among its token's audiences", async () => {
    const t = await setUp();
    await t.serviceAccount("app");
    const oidcConfig = { identity: t.ns, serviceAccountRef: { name: "app", audiences: ["doppler"] } };
    await t.store("oidc", { doppler: { project: "shop", config: "dev", auth: { oidcConfig } } });
    await t.declare({ secretStoreRef: { name: "oidc" }, data: [entry("project", "DOPPLER_PROJECT", "")] });
    await t.holds("app", { project: "shop" });
    expect(logins.find(({ identity }) => identity === t.ns)).toMatchObject({
      sub: `system:serviceaccount:${t.ns}:app`,
      aud: ["doppler", `secretStore:${t.ns}:oidc`],
    });
  });

  test("a push ignores the property", async () => {
    const t = await setUp();
    await t.secret("source", { password: "one" });
    await t.push({ data: [to(t.key(), "ignored", "password")] });
    await t.ready("push", "PushSecret");
    expect(secrets.get(t.key())).toBe("one");
  });
}

export const service = {
  name: "doppler",
  title: "Doppler",
  start,
  traits: {
    spell,
    readsWhole: true,
    ignoresProperty: true,
    ignoresVersions: true,
    keepsNoMarks: true,
    checkAndSet: false,
  },
  neverMissing: true,
  alone,
  inCluster,
};
