import { expect, test } from "vitest";
import { infisical } from "../../../src/features/external/providers/infisical/definition.ts";
import { pushTo } from "../../../src/features/external/push/remote.ts";
import { isUnder } from "../../../src/features/external/stores/paths.ts";
import { differs } from "../../support/index.ts";
import { to } from "../behaviours/pushing.ts";
import { source } from "../contract.ts";
import { startMock } from "../mock.ts";
import { entry } from "../world.ts";

const TOKEN = "made-up-token";
const SCOPE = { projectSlug: "shop", environmentSlug: "dev" };
const escaped = (field) => field.replaceAll(".", "\\.");
const ref = (name) => ({ name });
const refusal = (status, error) => ({ status, json: { statusCode: status, error, message: "refused" } });

async function start() {
  /** Values by their full path, and what each folder imports. */
  const [secrets, imports] = [new Map(), new Map()];
  const logins = [];
  const shown = (query) => (path) => {
    const [, folder, secretKey] = /^(.*)\/([^/]+)$/.exec(path);
    const expand = (text) => text.replace(/\$\{(\w+)\}/g, (_all, name) => secrets.get(`${folder}/${name}`));
    const secretValue = query.expandSecretReferences === "true" ? expand(secrets.get(path)) : secrets.get(path);
    return { secretKey, secretValue, secretPath: folder || "/" };
  };
  const within = (folder, recursive?) =>
    [...secrets.keys()].filter(
      (path) => path.startsWith(`${folder}/`) && (recursive || !path.includes("/", folder.length + 1)),
    );

  function handle({ method, path, query, headers, json }) {
    const [, login] = /^\/api\/v1\/auth\/(\w+)-auth\/login$/.exec(path) ?? [];
    if (login) {
      logins.push({ login, ...json });
      if (json.clientSecret === "wrong") return refusal(401, "UnauthorizedError");
      return { json: { accessToken: TOKEN, expiresIn: 7200, accessTokenMaxTTL: 86400, tokenType: "Bearer" } };
    }
    if (path === "/api/v1/auth/token/revoke") return { json: { message: "revoked" } };
    if (headers.authorization !== `Bearer ${TOKEN}`) return refusal(401, "UnauthorizedError");
    if (path === "/api/v1/workspace/slug/shop") return { json: { id: "shop-id" } };
    const [isSecrets, name] = /^\/api\/v3\/secrets\/raw(?:\/(.+))?$/.exec(path) ?? [];
    const { workspaceSlug, workspaceId, environment, secretPath } = json ?? query;
    const isOurs = (json ? workspaceId === "shop-id" : workspaceSlug === "shop") && environment === "dev";
    if (!isSecrets || !isOurs) return refusal(404, "NotFound");
    const folder = secretPath.replace(/\/$/, "");
    const imported = query.include_imports === "true" && imports.has(folder) ? within(imports.get(folder)) : [];
    if (!name) {
      const own = within(folder, query.recursive === "true").map(shown(query));
      return { json: { secrets: own, imports: [{ secrets: imported.map(shown(query)) }] } };
    }
    const place = `${folder}/${decodeURIComponent(name)}`;
    if (method === "POST" && secrets.has(place)) return refusal(400, "BadRequest");
    const found = secrets.has(place) || method === "POST" ? place : imported.find((each) => each.endsWith(`/${name}`));
    if (!found) return refusal(404, "NotFound");
    if (json && method !== "DELETE") secrets.set(place, json.secretValue);
    const secret = shown(query)(found);
    if (method === "DELETE") secrets.delete(place);
    return { json: { secret } };
  }

  const mock = await startMock(handle);
  return {
    mock,
    secrets,
    imports,
    logins,
    plant: (key, values) => secrets.set(`/${key}`, JSON.stringify(values)),
    config: (ref) => ({
      hostAPI: mock.url,
      secretsScope: SCOPE,
      auth: { universalAuthCredentials: { clientId: ref("client"), clientSecret: ref("secret") } },
    }),
  };
}

function alone(connect, { mock, secrets, logins }) {
  test("a wrong environment is a failure, and not the absence of every secret", async () => {
    const provider = await connect({ secretsScope: { ...SCOPE, environmentSlug: "other" } });
    await expect(provider.read("ANY", {})).rejects.toThrow(/Check secretsScope/);
  });

  test("no spelling of a key gets round allowed-paths", async () => {
    const provider = await connect({ secretsScope: { ...SCOPE, secretsPath: "/teams/" } });
    const allows = (key) => isUnder(provider.locate(key), ["{namespace}"], "shop", provider);
    expect(["shop/A", "/teams/shop/db/A", "other/../shop/A"].map(allows)).toEqual([true, true, true]);
    expect(["A", "/shop/A", "shop/../other/A", "/teams/shop/../A"].map(allows)).toEqual([false, false, false, false]);
    for (const key of ["", "shop/", "shop/.."]) expect(() => allows(key)).toThrow(/secret's name/);
  });

  test("a push keeps the references that are there, and adds none under allowed-paths", async () => {
    secrets.set("/HOST", "db").set("/LINKED", '{"url":"${HOST}"}');
    const push = async (value, access?, property = "more") => {
      const destination = {
        provider: await connect({}, { access }),
        key: "LINKED",
        namespace: "shop",
        owns: () => true,
      };
      return pushTo(destination, [{ property, value: Buffer.from(value), source }], true);
    };
    await push("1");
    await expect(push("${HOST}", { mayRead: (path) => path === "/LINKED" })).rejects.toMatchObject({
      reason: "Forbidden",
    });
    const limited = { mayRead: (path) => path === "/LINKED" };
    await expect(push("1", limited, "${PRIVATE}")).rejects.toMatchObject({ reason: "Forbidden" });
    await push("2", limited);
    expect(secrets.get("/LINKED")).toBe('{"url":"${HOST}","more":"2"}');
  });

  test("a hidden value is not taken for the value, nor a change that awaits approval for a write", async () => {
    const provider = await connect();
    const write = (await provider.open("HELD")).put([{ value: Buffer.from("1"), source }], {});
    mock.fault = ({ method }) => (method === "POST" ? { json: { approval: {} } } : undefined);
    await expect(write()).rejects.toThrow(/for approval/);
    mock.fault = () => ({ json: { secret: { secretKey: "A", secretValue: "<hidden>", secretValueHidden: true } } });
    await expect(provider.read("A", {})).rejects.toThrow(/hides a value/);
  });

  test("a wrong client secret names the cure", async () => {
    const auth = { universalAuthCredentials: { clientId: ref("client"), clientSecret: ref("wrong") } };
    await expect((await connect({ auth })).validate()).rejects.toThrow(/refused the login.*has not expired/);
  });

  test("the Kubernetes login is the operator's own, and reads no file", async () => {
    const logIn = async (more, access?) =>
      (
        await connect({ auth: { kubernetesAuthCredentials: { identityId: ref("pod"), ...more } } }, { access })
      ).validate();
    const access = { operatorIdentity: () => ({ token: async () => "operator's" }) };
    const sent = mock.requests.length;
    await expect(logIn({})).rejects.toMatchObject({ reason: "OperatorIdentity" });
    await expect(logIn({ serviceAccountTokenPath: ref(import.meta.filename) }, access)).rejects.toThrow(
      /reads no file/,
    );
    expect(mock.requests.length).toBe(sent);
    await logIn({ serviceAccountTokenPath: ref("/var/run/secrets/kubernetes.io/serviceaccount/token") }, access);
    expect(logins.at(-1)).toEqual({ login: "kubernetes", identityId: "pod", jwt: "operator's" });
  });

  test("the other logins are refused by name, unless one that is served comes first", () => {
    for (const method of ["aws", "azure", "gcpIam", "gcpIdToken", "ldap", "oci"].map(
      (name) => `${name}AuthCredentials`,
    )) {
      expect(infisical.unsupported({ auth: { [method]: {}, tokenAuthCredentials: {} } })).toContain(method);
      expect(infisical.unsupported({ auth: { [method]: {}, universalAuthCredentials: {} } })).toBeUndefined();
    }
  });
}

function inCluster(setUp, { secrets, imports, logins }) {
  /** A store whose secretsPath is a folder of its own. */
  async function inFolder(folder, values, scope = {}) {
    for (const [path, value] of Object.entries(values)) secrets.set(`/${folder}/${path}`, value);
    return setUp({ secretsScope: { ...SCOPE, secretsPath: `/${folder}`, ...scope } });
  }

  test("a key is relative or absolute, with references expanded and imports followed", async () => {
    secrets.set("/common/SHARED", "shared");
    imports.set("/reads", "/common");
    const t = await inFolder("reads", {
      HOST: "db",
      URL: "pg://${HOST}",
      "sub/JSON": '{"a":{"b":"path"},"a.b":"name"}',
    });
    await t.declare({
      data: [
        entry("url", "URL", "", { version: "7" }),
        entry("path", "sub/JSON", "a.b"),
        entry("absolute", "/common/SHARED", ""),
        entry("imported", "SHARED", ""),
      ],
    });
    await t.holds("app", { url: "pg://db", path: "path", absolute: "shared", imported: "shared" });
  });

  test("find gives bare names, of which the last listed wins before any filter", async () => {
    secrets.set("/base/A", "hidden").set("/base/D", "imported");
    imports.set("/finds", "/base");
    const t = await inFolder(
      "finds",
      { A: "top", "web/B": "web", "website/C": "site", "web/E": "first", "z/E": "last" },
      { recursive: true },
    );
    await t.declare({ dataFrom: [{ find: { name: { regexp: "[ADE]" } } }] });
    await t.declare({ dataFrom: [{ find: { path: "/finds/web" } }] }, "web");
    await t.holds("app", { A: "top", D: "imported", E: "last" });
    await t.holds("web", { B: "web", C: "site" });
  });

  test("a property that is not a string is given as JSON", differs("infisical-property"), async () => {
    const t = await inFolder("numbers", { DB: '{"port":5432}' });
    await t.declare({ data: [entry("port", "DB")] });
    await t.ready("app");
    expect(await t.data("app")).toEqual({ port: "5432" });
  });

  test("a pushed property nests at its dots, and a whole Secret is escaped JSON", async () => {
    const t = await setUp();
    await t.secret("source", { b: "<2>", a: "1" });
    await t.push({ data: [to(t.key(), "db.password", "a"), to(t.key(), "user", "b"), to(t.key("whole"))] });
    await t.ready("push", "PushSecret");
    expect([secrets.get(`/${t.key()}`), secrets.get(`/${t.key("whole")}`)]).toEqual([
      '{"db":{"password":"1"},"user":"<2>"}',
      String.raw`{"a":"1","b":"\u003c2\u003e"}`,
    ]);
  });

  test("a JWT logs in to its organisation, and a token needs no login", async () => {
    await setUp((ref) => ({
      auth: { jwtAuthCredentials: { identityId: ref("identity"), jwt: ref("signed") } },
      secretsScope: { ...SCOPE, organizationSlug: "acme" },
    }));
    expect(logins).toContainEqual({ login: "jwt", identityId: "identity", jwt: "signed", organizationSlug: "acme" });
    await setUp((ref) => ({ auth: { tokenAuthCredentials: { accessToken: ref(TOKEN) } } }));
  });
}

export const service = {
  name: "infisical",
  title: "Infisical",
  start,
  traits: { keepsNoMarks: true, checkAndSet: false, ignoresVersions: true, nameOf: escaped, readNameOf: escaped },
  alone,
  inCluster,
};
