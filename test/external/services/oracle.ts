import { createHash, verify } from "node:crypto";
import { expect, test } from "vitest";
import { endpointOf } from "../../../src/features/external/providers/oracle/client.ts";
import { oracle } from "../../../src/features/external/providers/oracle/definition.ts";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { to } from "../behaviours/pushing.ts";
import { startMock } from "../mock.ts";
import { entry } from "../world.ts";
import { rsaKeyPair } from "../../support/rsa.ts";

const PAGE = 10;
const STORE = {
  region: "eu-frankfurt-1",
  vault: "ocid1.vault.oc1.eu-frankfurt-1.a",
  compartment: "shop",
  encryptionKey: "key",
};
const UNSEEN = { status: 404, json: { code: "NotAuthorizedOrNotFound", message: "refused" } };
const user = rsaKeyPair();
const PEM = user.privateKey.export({ type: "pkcs8", format: "pem" });
const authWith = (privatekey, fingerprint) => ({
  tenancy: "tenancy",
  user: "user",
  secretRef: { privatekey, fingerprint },
});

async function start() {
  const secrets = new Map();
  const keys = new Map([["tenancy/user/ab:cd", user.publicKey]]);
  const sessions = [];
  const add = (secretName, value, more = {}) => {
    const { secretId = `ocid1.vaultsecret.${secrets.size}`, CURRENT: PREVIOUS } = secrets.get(secretName) ?? {};
    secrets.set(secretName, { secretName, secretId, CURRENT: Buffer.from(value), PREVIOUS, ...more });
  };

  function isSigned({ method, path, query, headers, body }) {
    const {
      headers: list = "",
      keyId,
      signature,
    } = Object.fromEntries(
      Array.from(`${headers.authorization}`.matchAll(/(\w+)="([^"]*)"/g), (match) => match.slice(1)),
    );
    const search = `${new URLSearchParams(query)}`.replaceAll("+", "%20");
    const values = { ...headers, "(request-target)": `${method.toLowerCase()} ${path}${search && `?${search}`}` };
    const names = list.split(" ");
    const ofBody = method === "GET" ? [] : ["content-length", "content-type", "x-content-sha256"];
    const text = names.map((name) => `${name}: ${values[name]}`).join("\n");
    return (
      keys.has(keyId) &&
      ["date", "host", "(request-target)", ...ofBody].every((name) => names.includes(name)) &&
      (method === "GET" || headers["x-content-sha256"] === createHash("sha256").update(body).digest("base64")) &&
      verify("sha256", Buffer.from(text), keys.get(keyId), Buffer.from(signature, "base64"))
    );
  }

  function openSession({ headers, json }) {
    const claims = { exp: Math.floor(Date.now() / 1000) + 3600, jti: sessions.push(headers.authorization.slice(7)) };
    const token = `ST$e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.made-up`;
    keys.set(token, json.podKey);
    return { json: btoa(JSON.stringify({ token })) };
  }

  function list({ compartmentId, name, page = "0" }) {
    if (compartmentId !== STORE.compartment) return UNSEEN;
    const all = [...secrets.values()].filter(({ secretName }) => !name || secretName === name);
    const end = Number(page) + PAGE;
    const json = all.slice(Number(page), end).map(({ CURRENT: _current, PREVIOUS: _previous, ...summary }) => summary);
    return { json, headers: end < all.length ? { "opc-next-page": end } : {} };
  }

  function handle(request) {
    const { method, path, query, json } = request;
    if (path === "/resourcePrincipalSessionTokens") return openSession(request);
    if (!isSigned(request)) return { status: 401, json: { code: "NotAuthenticated" } };
    if (path === "/20190301/secretbundles/actions/getByName" && method === "POST") {
      const secret = query.vaultId === STORE.vault && secrets.get(query.secretName);
      const content = secret?.[query.stage ?? "CURRENT"]?.toString("base64");
      if (content === undefined || secret.timeOfDeletion || secret.isDenied) return UNSEEN;
      return {
        json: { secretId: secret.secretId, versionNumber: 1, secretBundleContent: { contentType: "BASE64", content } },
      };
    }
    const [route, id, action] = /^\/20180608\/secrets(?:\/([^/]+)(\/actions\/scheduleDeletion)?)?$/.exec(path) ?? [];
    if (!route) return undefined;
    if (method === "GET") return list(query);
    if (!id && secrets.has(json.secretName)) return { status: 409, json: { code: "Conflict" } };
    const secret = id ? [...secrets.values()].find(({ secretId }) => secretId === id) : json;
    if (action) secret.timeOfDeletion = "2030-01-01T00:00:00Z";
    else add(secret.secretName, Buffer.from(json.secretContent.content, "base64"));
    return action ? {} : { json: { lifecycleState: "ACTIVE" } };
  }

  const mock = await startMock(handle);
  return {
    mock,
    add,
    sessions,
    env: { OCI_VAULT_ENDPOINT: mock.url, OCI_WORKLOAD_IDENTITY_ENDPOINT: mock.url },
    plant: (key, values) => add(key, JSON.stringify(values)),
    config: (ref) => ({ ...STORE, auth: authWith(ref(PEM), ref("ab:cd\n")) }),
  };
}

function alone(connect, { mock, add, sessions }) {
  test("a secret that may not be read is not taken for absent, and is not overwritten", async () => {
    add("denied", "theirs", { isDenied: true });
    const provider = await connect();
    await expect(provider.read("denied", {})).rejects.toThrow(/exists.*read secret-bundles/);
    await expect((await provider.open("denied")).put([{ value: Buffer.from("ours") }], {})()).rejects.toThrow(/409/);
    for (const compartment of [undefined, "unseen"]) {
      const blind = await connect({ compartment });
      expect(await blind.validate()).toBe(false);
      await expect(blind.read("absent", {})).rejects.toThrow(/no such secret, or it may not be read/);
    }
  });

  test("a key is taken as Oracle's console saves it, and a wrong one is refused", async () => {
    const validate = async (pem, fingerprint = "ab:cd") =>
      (await connect({ auth: authWith({ name: pem }, { name: fingerprint }) })).validate();
    expect(await validate(`${PEM}OCI_API_KEY`.replaceAll("\n", "\r\n"))).toBe(true);
    await expect(validate(PEM, "00:00")).rejects.toMatchObject({ reason: "LoginFailed" });
    await expect(validate(PEM, 'a"b')).rejects.toThrow(/fingerprint in hex/);
    await expect(validate("words")).rejects.toThrow(/no RSA private key/);
  });

  test("the operator's workload identity is not for tenants, and one session serves every sync", async () => {
    const spec = { principalType: "Workload", auth: undefined };
    const sent = mock.requests.length;
    await expect(connect(spec)).rejects.toMatchObject({ reason: "OperatorIdentity" });
    expect(mock.requests.length).toBe(sent);
    const access = { operatorIdentity: () => ({ token: async () => "operator's" }) };
    const options = { shared: new SharedObjects(), access, environment: { cluster: {} } };
    for (const key of ["absent", "also absent"])
      expect(await (await connect(spec, options)).read(key, {})).toBeUndefined();
    expect(sessions).toEqual(["operator's"]);
  });

  test("the instance principal is refused by name, and a region cannot name another host", () => {
    for (const spec of [{}, { principalType: "InstancePrincipal", auth: {} }])
      expect(oracle.unsupported({ ...STORE, ...spec })).toContain("InstancePrincipal");
    for (const region of ["fra", "a.example/", "a-1#", ""])
      expect(oracle.unsupported({ ...STORE, auth: {}, region })).toContain("region");
  });

  test("the vault's realm gives the domain", () => {
    const hosts = [1, 19, 20].map((realm) =>
      endpointOf("vaults", { region: "EU-a-1", vault: `ocid1.vault.oc${realm}.a.b` }),
    );
    expect(hosts).toEqual(
      ["oraclecloud.com", "oraclecloud.eu", "oraclecloud20.com"].map((domain) => `https://vaults.eu-a-1.oci.${domain}`),
    );
  });
}

function inCluster(setUp, { mock, add, sessions }) {
  test("a version is a stage, and find takes a name, or else any one tag", async () => {
    const t = await setUp();
    add(t.key("a"), "old");
    add(t.key("a"), "new", { freeformTags: { team: t.ns } });
    add(t.key("b"), "other");
    add(t.key("c"), "leaving", { freeformTags: { team: t.ns }, timeOfDeletion: "2030-01-01T00:00:00Z" });
    const tags = { team: t.ns, absent: "yes" };
    await t.declare({ data: [entry("old", t.key("a"), "", { version: "PREVIOUS" })], dataFrom: [{ find: { tags } }] });
    await t.declare({ dataFrom: [{ find: { name: { regexp: t.key("b") }, tags } }] }, "named");
    await t.holds("app", { old: "old", [t.key("a")]: "new" });
    await t.holds("named", { [t.key("b")]: "other" });
  });

  test("a ServiceAccount logs in, and pushes a whole Secret as escaped JSON", async () => {
    const t = await setUp();
    await t.serviceAccount("app");
    const serviceAccountRef = { name: "app", audiences: ["more"] };
    await t.store("workload", { oracle: { ...STORE, principalType: "Workload", serviceAccountRef } });
    await t.secret("source", { a: "<1>" });
    await t.push({ secretStoreRefs: [{ name: "workload" }], data: [to(t.key())] });
    await t.ready("push", "PushSecret");
    expect(mock.requests.find(({ json }) => json?.secretName === t.key()).json).toEqual({
      compartmentId: "shop",
      vaultId: STORE.vault,
      keyId: "key",
      secretName: t.key(),
      secretContent: { contentType: "BASE64", content: btoa(String.raw`{"a":"\u003c1\u003e"}`) },
    });
    const claims = JSON.parse(Buffer.from(sessions[0].split(".")[1], "base64url"));
    expect(claims).toMatchObject({ sub: `system:serviceaccount:${t.ns}:app`, aud: ["api", "more"] });
  });
}

export const service = {
  name: "oracle",
  title: "OCI Vault",
  start,
  traits: {
    page: PAGE,
    binary: true,
    keepsNoMarks: true,
    ignoresProperty: true,
    checkAndSet: false,
    readNameOf: (field) => field.replaceAll(".", "\\."),
  },
  neverMissing: true,
  notOnPeer: "it has no setting for the servers' URLs",
  alone,
  inCluster,
};
