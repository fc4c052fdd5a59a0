// What a careless tenant, or bad luck, does in the middle of a rotation.
import { expect, test } from "vitest";
import { API, entry, generated } from "../external/world.ts";
import { reflector } from "../mirror/mirroring.ts";
import { base64Of, eventually, secretWith } from "../support/index.ts";
import { database, mirroredTo, RENEWING, REVOKING, S } from "./database.ts";

const works = (t, token) => t.vault.request("POST", "auth/token/lookup", { token }).then(Boolean, () => false);

export function mishaps(world) {
  test("a credential that was issued before the target was renamed is not revoked in the new Secret", async () => {
    const t = await database(world);
    await t.apply(REVOKING, { target: { template: { data: { username: "{{ .missing }}" } } } });
    await t.failing("db", /missing/);
    await t.declare(REVOKING, { target: { name: "renamed" } });
    await eventually(async () =>
      expect((await t.ledger())?.credentials).toMatchObject([{ target: { name: "renamed" } }]),
    );
    await t.has(await t.data("renamed"));
  });

  test("a credential waits while a second generator fails, and is then the one that is delivered", async () => {
    const t = await database(world);
    const provider = t.vaultProvider().vault;
    await t.generator("VaultDynamicSecret", "other", { provider, path: "nowhere" });
    const dataFrom = [generated("VaultDynamicSecret", "db"), generated("VaultDynamicSecret", "other")];
    await t.apply(REVOKING, { dataFrom });
    await t.failing("db", /no secrets engine/);
    await t.generator("VaultDynamicSecret", "other", { provider, path: "auth/token/lookup-self" });
    await t.ready("db");
    await t.has(await t.data("db"));
    expect(await t.audit(`database/creds/${t.ns}`)).toHaveLength(1);
  });

  test("a credential that the Secret now gets from a store is not revoked", async () => {
    const t = await database(world);
    const first = await t.declare();
    await eventually(async () => expect((await t.ledger()).credentials[0].digests).toHaveLength(2));
    await t.put("app", first);
    await t.declare(REVOKING, { dataFrom: [{ extract: { key: t.key() } }] });
    await eventually(async () => expect(await t.annotations()).toHaveProperty([`${S}unrevoked`]));
    await t.settled();
    await t.has(first);
    await t.put("app", { username: "other", password: "other" });
    await t.refresh("db");
    await t.has();
  });

  test("a fixed token that is also the generator's answer is not revoked", async () => {
    const generator = { path: "auth/token/renew-self", method: "POST", resultType: "Auth" };
    const t = await database(world, { fixedToken: true, generator });
    const { client_token: token } = await t.declare();
    await t.remove("ExternalSecret", "db");
    await eventually(async () => expect(await t.ledger()).toBeUndefined());
    expect(await works(t, token)).toBe(true);
  });

  test("a mirror that still has the credential holds it up, though no Pod uses it", async () => {
    const t = await database(world);
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...mirroredTo(other) });
    await secretWith(t.cluster, other, "db", first);
    const pause = (value) =>
      t.cluster.patch("Secret", other, "db", { metadata: { annotations: { [`${S}paused`]: value } } });
    await pause("true");
    const second = await t.rotate();
    await t.waitsFor(`a mirror in namespace ${other} that still has it`);
    await t.has(first, second);
    await pause(null);
    await t.has(second);
  });

  test("a mirror that is restored with the old credential holds it up, and does not keep it renewed", async () => {
    const t = await database(world, { role: { default_ttl: "12s" } });
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...RENEWING });
    await t.pod("old");
    const second = await t.rotate();
    await t.waitsFor(/Pod old/);
    const metadata = { namespace: other, name: "db", annotations: reflector({ reflects: `${t.ns}/db` }) };
    await t.cluster.apply({ apiVersion: "v1", kind: "Secret", metadata, data: base64Of(first) });
    await t.waitsFor(/Pod old, a mirror/);
    await t.endPod("old");
    await t.waitsFor(/because of a mirror/);
    await t.has(second);
    expect((await t.cluster.events(t.ns, "db")).map(({ reason }) => reason)).not.toContain("Revoked");
  });

  test("losing the rights in a mirror's namespace stops neither rotations nor renewals", async () => {
    const t = await database(world, { role: { default_ttl: "15s" } });
    const other = await t.cluster.namespace();
    const first = await t.declare({ ...REVOKING, ...RENEWING, ...mirroredTo(other) });
    await eventually(async () => expect((await t.ledger()).credentials[0].mirrors).toHaveLength(1));
    world.closed.add(other);
    await t.rotate();
    await t.event("db", "RevocationFailed", `may not list the Pods of namespace "${other}"`);
    const third = await t.rotate();
    const end = (await t.annotations())[`${S}expires`];
    await eventually(async () => (await t.annotations())[`${S}expires`] > end);
    await t.has(first, third);
    world.closed.delete(other);
    await t.has(third);
  });

  test("a token that its Pod renews is revoked even after the end that it was issued with", async () => {
    const path = "auth/token/create-orphan";
    const generator = { path, method: "POST", resultType: "Auth", parameters: { ttl: "10s" } };
    const t = await database(world, { generator, rights: { [path]: ["update"] } });
    await t.pod("old");
    const { client_token: token } = await t.declare();
    await t.vault.request("POST", "auth/token/renew", { token, increment: "1h" });
    const [{ lease }] = (await t.ledger()).credentials;
    await t.patch("VaultDynamicSecret", "db", { spec: { parameters: { ttl: "1h" } } });
    await eventually(() => Date.now() > lease.credential.ends + 7000);
    expect(await works(t, token)).toBe(true);
    await t.endPod("old");
    await eventually(async () => !(await works(t, token)));
  });

  test("a fixed token that was about to end gets its whole period back", async () => {
    const t = await database(world, { fixedToken: true });
    const { auth } = await t.vault.request("POST", "auth/token/create", { policies: [t.ns], period: "20s" });
    await t.secret("limited", { token: auth.client_token });
    const left = async () =>
      (await t.vault.request("POST", "auth/token/lookup", { token: auth.client_token })).data.ttl;
    await eventually(async () => (await left()) < 17);
    await t.declare(RENEWING);
    await eventually(async () => expect((await t.annotations())[`${S}lifetime`]).toBe("20s"));
  });

  test("a lost lease is replaced while a sync window holds back an edit of the store", async () => {
    const t = await database(world);
    await t.put("app", { host: "db" });
    const syncWindows = { kind: "deny", windows: [{ schedule: "* * * * *", duration: "1h" }] };
    const first = await t.declare(RENEWING, { data: [entry("host", t.key())], syncWindows });
    await t.vaultStore("vault", { headers: { "x-edited": "true" } });
    await t.settled();
    await t.vault.request("PUT", `sys/leases/revoke-prefix/database/creds/${t.ns}`, {});
    await t.has(await t.replaced(first));
  });

  test("a rotation that was answered does not undo later edits of a Secret that was handed over", async () => {
    const t = await database(world);
    await t.generator("Password", "it", { length: 20 });
    const spec = { refreshPolicy: "CreatedOnce", target: { creationPolicy: "Orphan" } };
    await t.declare({}, { ...spec, dataFrom: [generated("Password", "it")] });
    await t.rotate();
    await t.patch("Secret", "db", { data: base64Of({ password: "edited" }) });
    await t.settled();
    await t.settled();
    expect(await t.data("db")).toEqual({ password: "edited" });
    await t.rotate();
  });

  test("sealwright rotate rotates one child of a ClusterExternalSecret", async () => {
    const t = await database(world);
    await t.object(API, "ClusterExternalSecret", t.ns, {
      ...{ externalSecretName: "db", namespaces: [t.ns], externalSecretMetadata: { annotations: REVOKING } },
      externalSecretSpec: { dataFrom: [generated("VaultDynamicSecret", "db")] },
    });
    await t.ready("db");
    const { code, stdout } = await t.cli("rotate", `${t.ns}/db`, "--timeout=20s");
    expect([code, stdout]).toEqual([0, expect.stringContaining("it no longer works")]);
    expect((await t.get("ExternalSecret", "db")).metadata.annotations).toHaveProperty([`${S}rotate`]);
    await t.has(await t.data("db"));
    await t.cluster.delete("ClusterExternalSecret", undefined, t.ns);
    await t.has();
  });

  test("a namespace is deleted with a revocation owed, and the credentials go with it", async () => {
    const t = await database(world);
    await t.declare({ ...REVOKING, ...RENEWING });
    await t.pod("old");
    await t.rotate();
    await t.waitsFor(/Pod old/);
    await t.cluster.delete("Namespace", undefined, t.ns);
    await t.gone("ExternalSecret", "db");
    await t.has();
    await eventually(async () => expect(await t.ledger()).toBeUndefined());
    await eventually(async () => expect(await t.cluster.get("Namespace", undefined, t.ns)).toBeUndefined());
  });
}
