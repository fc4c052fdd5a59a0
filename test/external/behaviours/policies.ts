import { expect, test } from "vitest";
import { differs, eventually, extension, isHealthyToFlux, onPeer } from "../../support/index.ts";
import { API, conditionOf, entry, generated, type World } from "../world.ts";
import { to } from "./pushing.ts";

export function policies(world: World) {
  /** A tenant whose Vault has a password, and a way to declare an ExternalSecret for it. */
  async function setUp() {
    const t = await world.tenant();
    await t.put("app", { password: "one", user: "shop" });
    const declare = (spec = {}, name = "app", metadata?) =>
      t.externalSecret(name, { data: [entry("password", t.key())], ...spec }, metadata);
    return { t, declare };
  }

  test("Periodic follows the store, unless a window forbids it", async () => {
    const { t, declare } = await setUp();
    const always = { kind: "deny", windows: [{ schedule: "* * * * *", duration: "2m" }] };
    await declare({ refreshInterval: "1s" });
    await declare({ refreshInterval: "1s", syncWindows: always }, "frozen");
    await t.ready("frozen");
    for (const password of ["two", "three"]) {
      await t.put("app", { password });
      await t.holds("app", { password });
    }
    expect(await t.data("frozen")).toEqual({ password: "one" });
    await t.refresh("frozen");
    expect(await t.data("frozen")).toEqual({ password: "three" });
    await t.remove("ExternalSecret", "app");
  });

  test(
    "inside a deny window, an edit of the store or of a label changes no value",
    differs("wakes-at-once"),
    async () => {
      const { t, declare } = await setUp();
      await declare({ syncWindows: { kind: "deny", windows: [{ schedule: "* * * * *", duration: "2m" }] } });
      await declare({}, "free");
      for (const name of ["app", "free"]) await t.ready(name);
      await t.put("app", { password: "two" });
      await t.patch("SecretStore", "vault", { spec: { refreshInterval: 600 } });
      await t.holds("free", { password: "two" });
      await t.patch("Secret", "app", { metadata: { labels: { "reconcile.external-secrets.io/managed": null } } });
      await eventually(
        async () => "reconcile.external-secrets.io/managed" in (await t.get("Secret", "app")).metadata.labels,
      );
      expect(await t.data("app")).toEqual({ password: "one" });
      await t.patch("Secret", "app", { stringData: { password: "damaged" } });
      await t.holds("app", { password: "two" });
    },
  );

  test(
    "a find that matches nothing, or a rewrite that empties every key, is not Ready unless it is optional",
    differs("nothing-is-not-ready"),
    async () => {
      const { t } = await setUp();
      const nothing = { dataFrom: [{ find: { path: t.ns, name: { regexp: "nothing" } } }] };
      await t.externalSecret("find", nothing);
      await t.failing("find", /no entry gave a value/);
      await t.externalSecret("find", nothing, { annotations: { "sealwright.dev/optional-keys": t.ns } });
      await t.ready("find");
      expect(await t.data("find")).toEqual({});

      const rewritten = (target) => ({
        dataFrom: [{ extract: { key: t.key() }, rewrite: [{ regexp: { source: "(.*)", target } }] }],
        target: { deletionPolicy: "Delete" },
      });
      await t.externalSecret("app", rewritten("${1}_PROD"));
      await t.ready("app");
      await t.externalSecret("app", rewritten("$1_PROD"));
      await t.failing("app", /leaves every key empty/);
      expect(await t.data("app")).toEqual({ password_PROD: "one", user_PROD: "shop" });
    },
  );

  test("an entry that may be empty is Ready, and under Retain empties no Secret", extension, async () => {
    const t = await world.tenant();
    const optional = (name) => ({ annotations: { "sealwright.dev/optional-keys": name } });
    const provider = t.vaultProvider().vault;
    await t.generator("VaultDynamicSecret", "none", {
      provider,
      path: `secret/data/${t.key("none")}`,
      allowEmptyResponse: true,
    });
    await t.externalSecret("generator", { dataFrom: [generated("VaultDynamicSecret", "none")] });
    await t.put("empty", {});
    await t.externalSecret("extract", { dataFrom: [{ extract: { key: t.key("empty") } }] }, optional(t.key("empty")));
    await t.store("fake", { fake: { data: [{ key: "k", value: "v" }] } });
    const find = { secretStoreRef: { name: "fake" }, dataFrom: [{ find: { name: { regexp: "^k$" } } }] };
    await t.externalSecret("find", find, optional("/"));
    for (const name of ["generator", "extract", "find"]) await t.ready(name);

    await t.store("fake", { fake: { data: [] } });
    await t.refresh("find");
    await t.ready("find");
    expect(await t.data("find")).toEqual({ k: "v" });
  });

  test("under deletionPolicy Merge a template is rendered over no values", async () => {
    const { t, declare } = await setUp();
    const target = (data) => ({ target: { deletionPolicy: "Merge", template: { mergePolicy: "Merge", data } } });
    await declare(target({ fixed: "text" }), "constant");
    await declare(target({ url: "pg://{{ .password }}" }), "reading");
    for (const name of ["constant", "reading"]) await t.ready(name);
    await t.vault.request("DELETE", `secret/metadata/${t.key()}`);
    await t.refresh("constant");
    await t.force("reading");
    await t.failing("reading", /password/);
    expect(await t.data("constant")).toEqual({ fixed: "text" });
    expect(await t.data("reading")).toEqual({ password: "one", url: "pg://one" });
  });

  test(
    "merges that two deployers apply share a Secret, and leave its own marks alone",
    differs("tracking-marks"),
    async () => {
      const { t } = await setUp();
      const FLUX = "kustomize.toolkit.fluxcd.io/name";
      await t.secret("shared", { foreign: "x" }, { labels: { [FLUX]: "base" } });
      for (const name of ["password", "user"]) {
        const input = JSON.stringify({
          apiVersion: API,
          kind: "ExternalSecret",
          metadata: { namespace: t.ns, name, labels: { [FLUX]: name, team: name } },
          spec: {
            secretStoreRef: { name: "vault" },
            data: [entry(name, t.key())],
            target: { name: "shared", creationPolicy: "Merge" },
          },
        });
        await t.cluster.kubectl(["apply", "-f", "-"], { input });
        await t.ready(name);
      }
      await t.settled();
      const { metadata } = await t.get("Secret", "shared");
      expect(await t.data("shared")).toEqual({ foreign: "x", password: "one", user: "shop" });
      expect(metadata.labels).toMatchObject({ [FLUX]: "base", team: "password" });
      expect(metadata.annotations).not.toHaveProperty(["kubectl.kubernetes.io/last-applied-configuration"]);
      const writes = await t.cluster.writes(t.ns);
      expect(writes.filter(({ name, code }) => name === "shared" && code === 200)).toHaveLength(2);
    },
  );

  test(
    "a Secret that loses its owner loses the copied tracking marks, and keeps those that a template names",
    differs("tracking-marks"),
    async () => {
      const { t, declare } = await setUp();
      const labels = { "app.kubernetes.io/instance": "shop", "argocd.argoproj.io/secret-type": "cluster" };
      const labelsAfter = async (target) => {
        await declare({ target }, "app", { labels });
        await t.ready("app");
        return (await t.get("Secret", "app")).metadata.labels;
      };
      expect(await labelsAfter({})).toMatchObject(labels);
      expect(await labelsAfter({ creationPolicy: "Orphan" })).toEqual({
        "argocd.argoproj.io/secret-type": "cluster",
        "reconcile.external-secrets.io/managed": "true",
      });
      expect(await labelsAfter({ creationPolicy: "Orphan", template: { metadata: { labels } } })).toMatchObject(labels);
    },
  );

  test.runIf(world.crds === "ours")(
    "a store that another controller serves can turn healthy, also after us",
    async () => {
      const t = await world.tenant();
      const conditions = [{ type: "Ready", status: "True", reason: "Valid" }];
      expect(isHealthyToFlux(await t.store("theirs", t.vaultProvider(), { controller: "upstream" }))).toBe(false);
      expect(isHealthyToFlux(await t.patch("SecretStore", "theirs/status", { status: { conditions } }))).toBe(true);
      await t.ready("vault", "SecretStore");
      await t.store("vault", t.vaultProvider(), { controller: "upstream" });
      await eventually(async () => isHealthyToFlux(await t.get("SecretStore", "vault")));
    },
  );

  test("OnChange syncs on an edit only, and moves Ready's time with refreshTime", async () => {
    const { t, declare } = await setUp();
    await declare({ refreshPolicy: "OnChange", refreshInterval: "1s" });
    await t.ready("app");
    // The peer's own write can wake it for a second sync, before its cache shows the first.
    await t.settled();
    const first = (await t.ready("app")).status.refreshTime;
    await t.put("app", { password: "two" });
    await eventually(() => Date.now() > Date.parse(first) + 2200);
    expect(await t.data("app")).toEqual({ password: "one" });
    await t.refresh("app");
    const synced = await t.ready("app");
    expect(await t.data("app")).toEqual({ password: "two" });
    expect(synced.status.refreshTime).not.toBe(first);
    if (!onPeer) expect(conditionOf(synced).lastTransitionTime).toBe(synced.status.refreshTime);
  });

  test.for([{ refreshPolicy: "CreatedOnce" }, { refreshInterval: "0" }])(
    "%o syncs once, and again only for a lost Secret",
    async (spec) => {
      const { t, declare } = await setUp();
      await declare(spec);
      await t.ready("app");
      await t.settled();
      await t.put("app", { password: "two" });
      await t.force("app");
      await t.patch("Secret", "app", { metadata: { labels: { "reconcile.external-secrets.io/managed": null } } });
      await eventually(async () => {
        await t.nudge("app");
        const { labels } = (await t.get("Secret", "app")).metadata;
        expect(labels).toHaveProperty(["reconcile.external-secrets.io/managed"]);
      });
      expect(await t.data("app")).toEqual({ password: "one" });
      await t.remove("Secret", "app");
      await t.holds("app", { password: "two" });
    },
  );

  test("Owner adopts, removes foreign keys, moves with a rename and is collected", async () => {
    const { t, declare } = await setUp();
    const { metadata } = await t.secret("app", { foreign: "x" });
    await declare({}, "app", { labels: { team: "shop" } });
    await t.holds("app", { password: "one" });
    expect((await t.get("Secret", "app")).metadata).toMatchObject({
      uid: metadata.uid,
      labels: { team: "shop" },
      ownerReferences: [{ kind: "ExternalSecret", name: "app", controller: true, blockOwnerDeletion: true }],
    });
    await declare({ target: { name: "app" } }, "rival");
    await t.failing("rival", /ExternalSecret\/app holds it/);
    await t.remove("ExternalSecret", "rival");

    await declare({ target: { name: "renamed" } });
    await t.holds("renamed", { password: "one" });
    await t.gone("Secret", "app");
    await t.remove("ExternalSecret", "app");
    await t.gone("Secret", "renamed");
  });

  test("an ExternalSecret gets no finalizer", differs("no-finalizers"), async () => {
    const { t, declare } = await setUp();
    await declare();
    expect((await t.ready("app")).metadata.finalizers).toBeUndefined();
  });

  test(
    "a Secret that is there gets the values before it becomes immutable",
    differs("immutable-adoption"),
    async () => {
      const { t, declare } = await setUp();
      await t.secret("app", { foreign: "x" });
      await declare({ target: { immutable: true } });
      await t.ready("app");
      expect(await t.data("app")).toEqual({ password: "one" });
    },
  );

  test("a fetched name that no Secret could have as a key is still given to a template", async () => {
    const { t } = await setUp();
    await t.put("odd", { clé: "one" });
    const dataFrom = [{ extract: { key: t.key("odd") } }];
    await t.externalSecret("app", { dataFrom, target: { template: { data: { key: "{{ .clé }}" } } } });
    await t.holds("app", { key: "one" });
    await t.externalSecret("plain", { dataFrom });
    await t.failing("plain", /"clé" cannot be a Secret's key/);
  });

  test("Orphan has no owner, and with CreatedOnce the Secret is handed over for good", async () => {
    const { t, declare } = await setUp();
    await declare();
    await t.ready("app");
    await declare({ target: { creationPolicy: "Orphan" } });
    await t.ready("app");
    expect((await t.get("Secret", "app")).metadata.ownerReferences).toBeUndefined();

    await declare({ target: { creationPolicy: "Orphan" }, refreshPolicy: "CreatedOnce" }, "once");
    await t.ready("once");
    await t.patch("Secret", "once", { stringData: { password: "mine", extra: "too" } });
    await t.settled();
    expect(await t.data("once")).toEqual({ password: "mine", extra: "too" });
  });

  test(
    "Merge waits for its Secret, and writers whose keys differ share one",
    differs("merge-is-not-ready"),
    async () => {
      const { t, declare } = await setUp();
      await declare({ target: { name: "shared", creationPolicy: "Merge" } });
      expect((await t.failing("app", /does not exist/)).reason).toBe("SecretMissing");
      await declare(
        { data: [entry("user", t.key())], target: { name: "shared", creationPolicy: "CreateOrMerge" } },
        "user",
      );
      await t.holds("shared", { password: "one", user: "shop" });
      await t.patch("Secret", "shared", { stringData: { foreign: "x" } });
      await declare({
        data: [entry("renamed", t.key(), "password")],
        target: { name: "shared", creationPolicy: "Merge" },
      });
      await t.holds("shared", { renamed: "one", user: "shop", foreign: "x" });
      expect((await t.get("Secret", "shared")).metadata.ownerReferences).toBeUndefined();
    },
  );

  test("None fetches and writes nothing", async () => {
    const { t, declare } = await setUp();
    await declare({ target: { creationPolicy: "None" } });
    await t.ready("app");
    expect(await t.data("app")).toBeUndefined();
    await declare({ data: [entry("pin", t.key())], target: { creationPolicy: "None" } });
    await t.failing("app", /no property "pin"/);
  });

  test("an immutable Secret keeps its first values", async () => {
    const { t, declare } = await setUp();
    await declare({ target: { immutable: true } });
    await t.ready("app");
    await t.put("app", { password: "two" });
    await t.refresh("app");
    expect(await t.get("Secret", "app")).toMatchObject({ immutable: true, data: { password: btoa("one") } });
  });

  test("when values leave the store, Retain keeps, Delete deletes and Merge removes its own keys", async () => {
    const { t, declare } = await setUp();
    await t.put("other", { pin: "1" });
    await t.secret("merge", { foreign: "x" });
    const data = [entry("password", t.key()), entry("pin", t.key("other"))];
    await declare({ data }, "retain");
    await declare({ data, target: { deletionPolicy: "Delete" } }, "delete");
    await declare({ data, target: { deletionPolicy: "Merge", creationPolicy: "Merge" } }, "merge");
    for (const name of ["retain", "delete", "merge"]) await t.ready(name);

    await t.vault.request("DELETE", `secret/data/${t.key("other")}`);
    await t.force("retain");
    await t.failing("retain", /no such secret/);
    await t.refresh("delete");
    expect(await t.data("delete")).toEqual({ password: "one" });

    await t.vault.request("DELETE", `secret/metadata/${t.key()}`);
    await t.refresh("delete");
    await t.refresh("merge");
    expect(conditionOf(await t.ready("delete")).reason).toBe("SecretDeleted");
    expect(await Promise.all(["retain", "delete", "merge"].map(t.data))).toEqual([
      { password: "one", pin: "1" },
      undefined,
      { foreign: "x" },
    ]);
  });

  test("Delete does not take a wrong KV version or a lost mount for absence", differs("certain-absence"), async () => {
    const t = await world.tenant();
    await t.mount();
    await t.put("app", { password: "one" }, t.ns);
    await t.vaultStore("vault", { path: t.ns });
    await t.externalSecret("app", {
      data: [entry("password", `${t.ns}/${t.key()}`)],
      target: { deletionPolicy: "Delete" },
    });
    await t.holds("app", { password: "one" });
    await t.vault.request("DELETE", `sys/mounts/${t.ns}`);
    await t.force("app");
    await t.failing("app", /no secrets engine/);
    await t.mount("1");
    await t.force("app");
    await t.failing("app", /KV v1/);
    expect(await t.data("app")).toEqual({ password: "one" });
  });

  test("a spec that upstream's webhook would refuse is refused in the status", differs("no-webhook"), async () => {
    const { t, declare } = await setUp();
    await declare({ target: { deletionPolicy: "Delete", creationPolicy: "Merge" } });
    await t.failing("app", /deletionPolicy Delete needs a Secret of its own/);
    await declare({ refreshInterval: "1d" });
    await t.failing("app", /refreshInterval must be a duration/);
  });

  test("a paused object of any kind writes nothing to the store, until it is resumed", extension, async () => {
    const t = await world.tenant();
    await t.secret("source", { password: "one" });
    const annotations = { "sealwright.dev/paused": "true", create: "true" };
    const making = (name, creationPolicy) => ({
      secretStoreRef: { name: "vault" },
      data: [entry("password", t.key(name))],
      target: { creationPolicy },
    });
    await t.externalSecret("owner", making("owner", "Owner"), { annotations });
    await t.externalSecret("none", making("none", "None"), { annotations });
    await t.pushSecret("push", { data: [to(t.key("push"), "password")] }, { annotations });
    const fanOut = {
      externalSecretSpec: making(t.ns, "Owner"),
      externalSecretMetadata: { annotations: { create: "true" } },
      namespaces: [t.ns],
    };
    await t.object(API, "ClusterExternalSecret", t.ns, fanOut, { annotations });
    const kinds = {
      owner: "ExternalSecret",
      none: "ExternalSecret",
      push: "PushSecret",
      [t.ns]: "ClusterExternalSecret",
    };
    for (const [name, kind] of Object.entries(kinds)) {
      await t.failing(name, /paused/, kind);
      expect(await t.stored(name)).toBeUndefined();
      await t.patch(kind, name, { metadata: { annotations: { "sealwright.dev/paused": null } } });
      await eventually(async () => expect(await t.stored(name)).toBeDefined());
    }
  });
}
