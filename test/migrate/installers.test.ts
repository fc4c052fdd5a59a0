import { expect, test } from "vitest";
import { parse } from "yaml";
import { eventually, freePort, parseYaml } from "../support/index.ts";
import { CRD, deployment, helm, migrate, object, release, webhooks } from "./old-tools.ts";
import { annotationsOf, bareCrd, cluster, create, ESO, ESO_IMAGE, KEEP, KEY_LABEL, made } from "./scene.ts";

const stopped = (workload) => ({ ...workload, spec: { ...workload.spec, replicas: 0 } });

test.for(["secret", "configmap"])(
  "a CRD outlives helm uninstall only after --apply, with Helm's %s storage",
  async (driver) => {
    const on = { ...cluster, env: { ...cluster.env, HELM_DRIVER: driver } };
    const [name, listed] = ["fakes.generators.external-secrets.io", "mfas.generators.external-secrets.io"];
    const { spec } = bareCrd(name, "Fake");
    const asPeopleWriteIt = `# A comment\nspec:\n  ${JSON.stringify(spec)}\nkind: ${CRD}\napiVersion: apiextensions.k8s.io/v1\nmetadata:\n  annotations:\n  name: "${name}"\n`;
    const chart = [
      asPeopleWriteIt,
      { apiVersion: "v1", kind: "List", items: [bareCrd(listed, "MFA")] },
      deployment(ESO, ESO_IMAGE),
    ];
    const exists = async () => (await cluster.list(CRD)).map(({ metadata }) => metadata.name);

    await release(on, ESO, chart);
    await cluster.patch(CRD, "", name, { metadata: { annotations: { [KEEP]: "keep" } } });
    expect((await migrate(cluster)).states.keep).toBe("due");
    await helm(on, "uninstall", "external-secrets", "-n", "eso");
    await eventually(async () => expect(await exists()).toEqual([]));

    await release(on, ESO, chart);
    expect((await migrate(cluster, "--apply", "--yes")).states.keep).toBe("done");
    await release(on, ESO, chart);
    expect((await migrate(cluster)).states.keep).toBe("due");
    await migrate(cluster, "--apply", "--yes");
    const recorded = parseYaml(await helm(on, "get", "manifest", "external-secrets", "-n", "eso"));
    expect(recorded.find(({ kind }) => kind === CRD)).toMatchObject({ metadata: { name }, spec });
    await helm(on, "uninstall", "external-secrets", "-n", "eso");
    made.push(...(await cluster.list(CRD)).map((crd) => ({ ...crd, kind: CRD })));
    expect(made.map(({ metadata }) => metadata.deletionTimestamp ?? metadata.name)).toEqual([name, listed]);
    expect(await cluster.list("Deployment")).toEqual([]);
  },
);

test("under a Flux HelmRelease the changes are for Git, and Helm's record is not touched", async () => {
  const labels = { "helm.toolkit.fluxcd.io/name": "eso", "helm.toolkit.fluxcd.io/namespace": "flux-system" };
  const crd = bareCrd("passwords.generators.external-secrets.io", "Password");
  const chart = async (annotations?) => [
    { ...crd, metadata: { ...crd.metadata, labels, annotations } },
    ...webhooks(await freePort(), { labels }),
    (annotations ? stopped : Object)(deployment(ESO, ESO_IMAGE, {}, { labels })),
  ];
  const changeIn = ({ lines }) =>
    parse(lines.filter((line) => /^ {2}(?!sealwright)/.test(line)).join("\n")).spec.values;
  await release(cluster, ESO, await chart());
  made.push(crd);
  const { step } = await migrate(cluster, "--apply", "--yes");
  expect(step.keep).toMatchObject({
    state: "due",
    actions: [],
    text: expect.stringContaining("Flux HelmRelease flux-system/eso"),
  });
  expect([step.keep, step.stop, step["clean-up"]].map(changeIn)).toMatchObject([
    { crds: { annotations: { [KEEP]: "keep" } } },
    { replicaCount: 0 },
    { webhook: { create: false } },
  ]);

  await release(cluster, ESO, await chart(changeIn(step.keep).crds.annotations));
  expect((await migrate(cluster, "--apply", "--yes")).states).toMatchObject({
    keep: "done",
    stop: "done",
    "clean-up": "due",
    "hand-over": "waiting",
  });
  await helm(cluster, "uninstall", "external-secrets", "-n", "eso");
  expect((await migrate(cluster, "--apply", "--yes")).states["hand-over"]).toBe("done");
  expect((await cluster.get(CRD, "", crd.metadata.name)).metadata.labels).toEqual({
    "app.kubernetes.io/managed-by": "Helm",
  });
});

test("under Argo CD and a Flux Kustomization, the CRDs and the keys' namespace are kept from pruning", async () => {
  const SYNC = "argocd.argoproj.io/sync-options";
  const labels = {
    "kustomize.toolkit.fluxcd.io/name": "infra",
    "kustomize.toolkit.fluxcd.io/namespace": "flux-system",
  };
  const entries = [
    "sealed_controller_apps_Deployment",
    `_sealedsecrets.bitnami.com_apiextensions.k8s.io_${CRD}`,
    "_sealed__Namespace",
  ].map((id) => ({ id }));
  const [sealedCrd, esoCrd] = [
    bareCrd("sealedsecrets.bitnami.com", "SealedSecret"),
    bareCrd("uuids.generators.external-secrets.io", "UUID"),
  ];
  const tracked = {
    labels: { "helm.sh/chart": "external-secrets-2.9.0" },
    annotations: { "argocd.argoproj.io/tracking-id": `eso:apps/Deployment:${ESO}` },
  };
  await create(
    bareCrd("kustomizations.kustomize.toolkit.fluxcd.io", "Kustomization", "v1"),
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system/infra", {
      status: { inventory: { entries } },
    }),
    { ...sealedCrd, metadata: { ...sealedCrd.metadata, labels } },
    { ...esoCrd, metadata: { ...esoCrd.metadata, annotations: { [SYNC]: "ServerSideApply=true" } } },
    object("bitnami.com/v1alpha1", "SealedSecret", "shop/db", { spec: {} }, { labels }),
    object("v1", "Secret", "sealed/key", {}, { labels: KEY_LABEL }),
    deployment("sealed/controller", "sealed-secrets-controller", {}, { labels }),
    deployment(ESO, ESO_IMAGE, {}, tracked),
  );
  await cluster.patch("Namespace", "", "sealed", { metadata: { labels } });
  const { step, values } = await migrate(cluster, "--apply", "--yes");
  const unpruned = { "kustomize.toolkit.fluxcd.io/prune": "disabled" };
  expect([await annotationsOf(CRD, sealedCrd.metadata.name), await annotationsOf("Namespace", "sealed")]).toEqual([
    unpruned,
    unpruned,
  ]);
  expect(await annotationsOf(CRD, esoCrd.metadata.name)).toEqual({
    [SYNC]: "ServerSideApply=true,Prune=false,Delete=false",
  });
  expect(step.stop.text).toMatch(
    /Flux Kustomization flux-system\/infra: set spec.replicas: 0.*Argo CD Application eso:.*valuesObject:\s+replicaCount: 0/s,
  );
  expect(step.remove.text).toContain("Leave SealedSecret shop/db in Git");
  expect(values.crds).toEqual({ install: false });

  await cluster.patch("Kustomization", "flux-system", "infra", { status: { inventory: { entries: [] } } });
  await cluster.delete("Deployment", "sealed", "controller");
  const later = await migrate(cluster);
  expect(later.step["hand-over"]).toMatchObject({ state: "due", actions: [expect.stringContaining("Sealed Secrets")] });
  expect(later.step["hand-over"].text).toContain("removed from Argo CD Application eso");
});

test("a conversion webhook is switched off with the others, once the controller has stopped", async () => {
  const crd = bareCrd("externalsecrets.external-secrets.io", "ExternalSecret", "v1");
  const webhook = { conversionReviewVersions: ["v1"], clientConfig: { url: `https://127.0.0.1:${await freePort()}/` } };
  await create(
    { ...crd, spec: { ...crd.spec, conversion: { strategy: "Webhook", webhook } } },
    stopped(deployment(ESO, ESO_IMAGE)),
  );
  expect((await migrate(cluster, "--apply", "--yes")).states["clean-up"]).toBe("done");
  expect((await cluster.get(CRD, "", crd.metadata.name)).spec.conversion).toEqual({ strategy: "None" });
});
