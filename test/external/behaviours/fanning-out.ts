import { expect, test } from "vitest";
import { eventually, extension, onPeer, output, parseYaml, sealwright } from "../../support/index.ts";
import { API, conditionOf, entry, type World } from "../world.ts";
import { to } from "./pushing.ts";

export function fanningOut(world: World) {
  test("a ClusterExternalSecret follows namespaces, edits and renames, with no finalizer", async () => {
    const t = await world.tenant();
    const { cluster } = t;
    await t.put("app", { password: "one" });
    const externalSecretSpec = { secretStoreRef: await t.clusterStore(), data: [entry("password", t.key())] };
    const spec = {
      externalSecretSpec,
      externalSecretName: "app",
      externalSecretMetadata: { labels: { team: "shop" } },
    };
    const declare = (more = {}) =>
      t.object(API, "ClusterExternalSecret", t.ns, {
        ...spec,
        namespaces: [t.ns],
        namespaceSelectors: [{ matchLabels: { for: t.ns } }],
        ...more,
      });
    const provisions = (...namespaces) =>
      eventually(async () =>
        expect((await t.ready(t.ns, "ClusterExternalSecret")).status.provisionedNamespaces).toEqual(namespaces.sort()),
      );
    await declare();
    await t.holds("app", { password: "one" });

    const late = await cluster.namespace({ labels: { for: t.ns } });
    await provisions(t.ns, late);
    await eventually(async () => expect((await cluster.get("Secret", late, "app"))?.metadata.labels.team).toBe("shop"));
    if (!onPeer)
      expect([
        (await cluster.get("Namespace", "", late)).metadata.finalizers,
        (await t.get("ClusterExternalSecret", t.ns)).metadata.finalizers,
      ]).toEqual([undefined, undefined]);
    await cluster.patch("Namespace", "", late, { metadata: { labels: { for: null } } });
    await provisions(t.ns);
    expect(await cluster.get("ExternalSecret", late, "app")).toBeUndefined();

    await t.put("app", { password: "two" });
    await t.patch("ClusterExternalSecret", t.ns, {
      metadata: { annotations: { "external-secrets.io/force-sync": "1" } },
    });
    await t.holds("app", { password: "two" });
    await t.patch("ExternalSecret", "app", { spec: { refreshInterval: "5h" } });
    await eventually(async () => expect((await t.get("ExternalSecret", "app")).spec.refreshInterval).toBe("1h0m0s"));
    await declare({ externalSecretName: "renamed" });
    await t.holds("renamed", { password: "two" });
    await t.gone("ExternalSecret", "app");
    await t.remove("ClusterExternalSecret", t.ns);
    await t.gone("ExternalSecret", "renamed");
  });

  test("a foreign ExternalSecret of the same name fails its namespace alone", async () => {
    const [t, other] = await Promise.all([world.tenant(), world.tenant()]);
    await t.put("app", { password: "one" });
    const { metadata } = await other.externalSecret(t.ns, { data: [entry("own", other.key())] });
    const externalSecretSpec = { secretStoreRef: { name: "vault" }, data: [entry("password", t.key())] };
    await t.object(API, "ClusterExternalSecret", t.ns, { externalSecretSpec, namespaces: [t.ns, other.ns] });
    await t.failing(t.ns, /already exists and is not this object's/, "ClusterExternalSecret");
    expect((await t.get("ClusterExternalSecret", t.ns)).status).toMatchObject({
      provisionedNamespaces: [t.ns],
      failedNamespaces: [{ namespace: other.ns }],
    });
    expect((await other.get("ExternalSecret", t.ns)).metadata).toMatchObject({ uid: metadata.uid, generation: 1 });
    await other.remove("ExternalSecret", t.ns);
    await eventually(async () => (await other.get("ExternalSecret", t.ns))?.metadata.uid !== metadata.uid);
    await t.nudge(t.ns, "ClusterExternalSecret");
    await other.holds(t.ns, { password: "one" });
  });

  test("a ClusterPushSecret pushes from each namespace that it selects", extension, async () => {
    const t = await world.tenant();
    if (world.crds === "upstream") {
      // That folder has no CRD for this kind. Ours is installed beside the others, as the chart would, while the operator runs.
      const crds = parseYaml(await output(sealwright(["crds"])));
      await t.cluster.apply(crds.find(({ spec }) => spec.names.kind === "ClusterPushSecret"));
    }
    const pushSecretSpec = {
      deletionPolicy: "Delete",
      secretStoreRefs: [{ name: "vault" }],
      selector: { secret: { name: "source" } },
      data: [to(t.key(), "password")],
    };
    await t.secret("source", { password: "one" });
    await t.object("external-secrets.io/v1alpha1", "ClusterPushSecret", t.ns, {
      pushSecretSpec,
      pushSecretName: "push",
      namespaceSelectors: [{ matchLabels: { push: t.ns } }],
    });
    await t.patch("Namespace", t.ns, { metadata: { labels: { push: t.ns } } });
    await t.ready("push", "PushSecret");
    await t.secret("source", { password: "two" });
    await eventually(async () => expect((await t.stored("app")).data).toEqual({ password: "two" }));
    const parent = await t.get("ClusterPushSecret", t.ns);
    expect([conditionOf(parent).status, parent.status.provisionedNamespaces]).toEqual(["True", [t.ns]]);
    await t.patch("Namespace", t.ns, { metadata: { labels: { push: null } } });
    await t.gone("PushSecret", "push");
    expect(await t.stored("app")).toBeUndefined();
  });
}
