import { createPrivateKey, generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { pushTo } from "../../../src/features/external/push/remote.ts";
import { isUnder } from "../../../src/features/external/stores/paths.ts";
import { differs, extension } from "../../support/index.ts";
import { to, withOptions } from "../behaviours/pushing.ts";
import { source } from "../contract.ts";
import { entry } from "../world.ts";
import { archiveOf, testLogins } from "./azure-logins.ts";
import { PAGE, startKeyVault } from "./azure-mock.ts";
import { testRegistry, testRegistryInCluster } from "./azure-registry.ts";
import { entra, jwtPart, rsaCertificate } from "./entra.ts";

const CREATED = "2023-11-14T22:13:20Z";
const FETCH = { metadataPolicy: "Fetch" };

function alone(connect, started) {
  const { add, versions } = started;
  testLogins(connect, started);
  testRegistry(started);
  const push = async (key, value, options?, lastOptions?) =>
    pushTo(
      { provider: await connect(), key, options, lastOptions, namespace: "shop" },
      [{ value: Buffer.from(value), source }],
      true,
    );

  test("no spelling of a key gets round allowed-paths", async () => {
    const provider = await connect();
    const allows = (key) => isUnder(provider.locate(key), ["{namespace}-*", "cert/Web"], "shop", provider);
    expect(["shop-db", "secret/SHOP-db", "cert/web"].map(allows)).toEqual([true, true, true]);
    expect(["other", "secret/other/shop-db", "key/shop-db", "web"].map(allows)).toEqual([false, false, false, false]);
    for (const key of ["shop-db/other", "secret/..", "shop-?", ""]) expect(() => allows(key)).toThrow(/Correct/);
  });

  test("useAzureSDK leaves the dates out, and sorts a key's members", async () => {
    add("keys/sorted", { key: { kty: "RSA", n: "AQ", e: "AQAB" }, tags: { a: "b" } });
    const provider = await connect({ useAzureSDK: true });
    expect(Object.keys(JSON.parse((await provider.read("key/sorted", {})).whole()))).toEqual(["e", "kid", "kty", "n"]);
    expect(`${(await provider.read("key/sorted", { metadata: true })).whole()}`).toBe('{"a":"b"}');
  });

  test("a disabled secret, a deleted name and a missing role each name their cure", async () => {
    add("secrets/disabled", { value: "x", attributes: { enabled: false } });
    await expect((await connect()).read("disabled", {})).rejects.toThrow(/disabled.*Enable it/);
    await push("deleted", "one");
    await (await (await connect()).open("deleted")).remove();
    await expect(push("deleted", "two")).rejects.toThrow(/Recover it, or purge it/);
    started.mock.fault = () => ({ status: 403, json: {} });
    await expect((await connect()).read("cert/web", {})).rejects.toThrow(/Key Vault Certificate User/);
  });

  test("an option that is taken out goes, and a shared secret stays shared", async () => {
    add("secrets/shared", { value: "one", tags: { "managed-by": "external-secrets" } });
    const options = { tags: { team: "a" }, expirationDate: "2030-01-01T00:00:00Z" };
    const results = [
      await push("shared", "one"),
      await push("shared", "one", options),
      await push("shared", "one", options),
    ];
    expect([...results, await push("shared", "one", {}, options)]).toEqual([
      "unchanged",
      "written",
      "unchanged",
      "written",
    ]);
    const { tags, attributes } = versions("secrets/shared").at(-1);
    expect([tags, attributes.exp]).toEqual([{ "managed-by": "external-secrets" }, undefined]);
  });

  test("an equal certificate or key is not imported again, and other bytes are refused", async () => {
    const pair = await rsaCertificate();
    for (const value of [pair.key + pair.cert, pair.der, await archiveOf(pair)]) await push("cert/same", value);
    const ec = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });
    for (const value of [ec, ec, pair.key, pair.key]) await push("key/same", value);
    expect([versions("certificates/same").length, versions("keys/same").length]).toEqual([1, 2]);
    await expect(push("cert/same", "words")).rejects.toThrow(/not a certificate/);
    await expect(push("key/same", pair.cert)).rejects.toThrow(/not an unencrypted/);
  });
}

function inCluster(setUp, { mock, add, versions }) {
  testRegistryInCluster(setUp, { mock });

  test("a property is a path before it is a name, and a version is the vault's", async () => {
    const t = await setUp();
    const { id } = add(`secrets/${t.key()}`, { value: "old" });
    add(`secrets/${t.key()}`, { value: '{"a.b":"name","a":{"b":"path","n":1.50,"o":{ "x": 1 }},"c.d":2}' });
    await t.declare({
      data: [
        entry("path", t.key(), "a.b"),
        entry("name", `secret/${t.key()}/ignored`, "c.d"),
        entry("old", t.key(), "", { version: id.slice(-32) }),
      ],
      dataFrom: [{ extract: { key: t.key(), property: "a" } }],
    });
    await t.holds("app", { path: "path", name: "2", old: "old", b: "path", n: "1.50", o: '{ "x": 1 }' });
  });

  test("a certificate is its DER, and a key is its public JWK", async () => {
    const t = await setUp();
    add(`certificates/${t.key()}`, { cer: btoa("bytes") });
    const { key } = add(`keys/${t.key()}`, { key: { e: "AQAB", n: "AQ", key_ops: ["sign"], kty: "RSA" } });
    await t.declare({
      data: [
        entry("cert", `cert/${t.key()}`, "ignored"),
        entry("key", `key/${t.key()}`, ""),
        entry("e", `key/${t.key()}`),
      ],
    });
    const jwk = `{"kid":"${key.kid}","kty":"RSA","key_ops":["sign"],"n":"AQ","e":"AQAB"}`;
    await t.holds("app", { cert: "bytes", key: jwk, e: "AQAB" });
  });

  test("metadata is the tags and the dates", async () => {
    const t = await setUp();
    const key = t.key();
    add(`secrets/${key}`, { value: "x", tags: { team: "<a>", json: '{"x":"1"}', mixed: '{"n":1}' } });
    await t.declare({
      data: [
        entry("all", key, "", FETCH),
        entry("inner", key, "json.x", FETCH),
        entry("at", key, "attribute.created", FETCH),
      ],
      dataFrom: [{ extract: { key, ...FETCH } }],
    });
    await t.declare({ dataFrom: [{ extract: { key, property: "team", ...FETCH } }] }, "one");
    const dates = `"attribute.created":"${CREATED}","attribute.updated":"${CREATED}"`;
    await t.holds("app", {
      all: String.raw`{${dates},"json":"{\"x\":\"1\"}","mixed":"{\"n\":1}","team":"\u003ca\u003e"}`,
      inner: "1",
      at: CREATED,
      [`${key}_team`]: "<a>",
      [`${key}_json_x`]: "1",
      [`${key}_mixed`]: '{"n":1}',
      [`${key}_attribute.created`]: CREATED,
      [`${key}_attribute.updated`]: CREATED,
    });
    await t.holds("one", { [`${key}_team`]: "<a>" });
  });

  test("find needs the name and the tags, ignores the path, and skips what is disabled", async () => {
    const t = await setUp();
    const tags = { team: t.ns };
    add(`secrets/${t.key("DB")}`, { value: "one", tags });
    add(`secrets/${t.key("other")}`, { value: "two", tags });
    add(`secrets/${t.key("bare-DB")}`, { value: "three" });
    add(`secrets/${t.key("off-DB")}`, { value: "four", tags, attributes: { enabled: false } });
    await t.declare({ dataFrom: [{ find: { path: "ignored", name: { regexp: "DB$" }, tags } }] });
    await t.holds("app", { [t.key("DB")]: "one" });
  });

  test("a push sends a secret with its options, a certificate and a key", async () => {
    const t = await setUp();
    const { cert, key } = await rsaCertificate();
    await t.secret("source", { bundle: cert + key, key });
    await t.secret("small", { b: "<2>", a: "1" });
    const options = { contentType: "text/plain", expirationDate: "2030-01-01T01:00:00+01:00", tags: { team: "a" } };
    await t.push({ data: [to(`cert/${t.key()}`, undefined, "bundle"), to(`key/${t.key()}`, undefined, "key")] });
    await t.push(
      { selector: { secret: { name: "small" } }, data: [to(t.key(), undefined, undefined, withOptions(options))] },
      "whole",
    );
    await Promise.all(["push", "whole"].map((name) => t.ready(name, "PushSecret")));
    const sent = (folder) =>
      mock.requests.find(({ path, json }) => json && path.startsWith(`/${folder}/${t.key()}`)).json;
    const tags = { "managed-by": "external-secrets" };
    expect(sent("secrets")).toMatchObject({
      value: '{"a":"1","b":"<2>"}',
      contentType: "text/plain",
      attributes: { enabled: true, exp: 1893456000 },
      tags: { ...tags, team: "a" },
    });
    expect(sent("certificates")).toMatchObject({ value: btoa(cert + key), tags });
    expect(sent("keys")).toMatchObject({ key: createPrivateKey(key).export({ format: "jwk" }), tags });
  });

  test("a change of tags alone is pushed", differs("azure-tags"), async () => {
    const t = await setUp();
    add(`secrets/${t.key()}`, { value: "one", tags: { "managed-by": "external-secrets" } });
    await t.secret("source", { password: "one" });
    await t.push({ data: [to(t.key(), undefined, "password", withOptions({ tags: { team: "a" } }))] });
    await t.ready("push", "PushSecret");
    expect(versions(`secrets/${t.key()}`).at(-1).tags.team).toBe("a");
  });

  // The peer would send this login to Microsoft.
  test("a ServiceAccount logs in as its annotations say", extension, async () => {
    const t = await setUp();
    add(`secrets/${t.key()}`, { value: "one" });
    await t.serviceAccount("app", {
      "azure.workload.identity/client-id": t.ns,
      "azure.workload.identity/tenant-id": "home",
    });
    const serviceAccountRef = { name: "app", audiences: ["more"] };
    await t.store("workload", { azurekv: { vaultUrl: mock.url, authType: "WorkloadIdentity", serviceAccountRef } });
    await t.declare({ secretStoreRef: { name: "workload" }, data: [entry("value", t.key(), "")] });
    await t.holds("app", { value: "one" });
    const { tenant, client_assertion: token } = entra.logins.find((login) => login.client_id === t.ns);
    expect({ tenant, ...jwtPart(token) }).toMatchObject({
      tenant: "home",
      sub: `system:serviceaccount:${t.ns}:app`,
      aud: ["api://AzureADTokenExchange", "more"],
    });
  });
}

export const service = {
  name: "azurekv",
  title: "Azure Key Vault",
  start: startKeyVault,
  traits: { page: PAGE, ignoresProperty: true, checkAndSet: false },
  alone,
  inCluster,
};
