// The steps for a tool that has stopped, and has nothing left to serve.
import { NAMESPACE_FINALIZER_PREFIX } from "../features/external/finalizers.ts";
import { count } from "../formats/text.ts";
import type { Client } from "../kube/client.ts";
import { HELM_POLICY } from "./helm-release.ts";
import { followsGit, RELEASE_NAME, RELEASE_NAMESPACE } from "./installers.ts";
import type { Crd, Destination, InstalledCrd, Inventory, Live, Presence } from "./inventory.ts";
import { nameOf, step, takesValues, valuesInGit, type Action, type MigrationStep } from "./step.ts";

/** What does not work under a tool's own CRD. */
const WAITING = new Map([
  ["SealedSecret", "null in a SealedSecret's template.data, unless the CRD is of 0.40 or later"],
  ["EncryptedSecret", "the Ready condition of EncryptedSecrets"],
  ["SopsSecret", "the Ready condition of SopsSecrets"],
  [
    "ExternalSecret",
    "the Created condition of ExternalSecrets, and external-secrets.io/v1beta1 unless it is served now",
  ],
]);

export const foreignCrds = ({ crds }: Presence) => crds.filter(({ ours, replaced }) => ours && !replaced);

export const waitingFeatures = (presences: Presence[]): string[] =>
  presences.flatMap(foreignCrds).flatMap(({ crd }) => WAITING.get(crd.spec.names.kind) ?? []);

export const untilStopped = ({ tool, controllers }: Presence): string[] =>
  controllers.some(({ running }) => running) ? [`${tool.title} to stop`] : [];

/** Why the operator cannot use the CRD, or the API server would not take ours in its place. */
export function whyNotReplaceable({ crd, ours }: InstalledCrd): string | undefined {
  if (!ours) return undefined;
  const { version } = ours.resource;
  if (crd.metadata.deletionTimestamp) return "it is being deleted. Save its objects and their Secrets now.";
  if (!crd.spec.versions.some(({ name, served }) => name === version && served))
    return `it does not serve ${version}. Upgrade the old tool to a release that does.`;
  const lost = crd.status?.storedVersions?.find((name) => ![version, ...(ours.otherVersions ?? [])].includes(name));
  return (
    lost &&
    `objects may still be stored as ${lost}. Write each one again, then remove ${lost} from the CRD's status.storedVersions.`
  );
}

export const untilReplaceable = ({ crds, tool }: Presence): string[] =>
  crds.some((crd) => whyNotReplaceable(crd)) ? [`the findings on ${tool.title}'s CRDs to be settled`] : [];

export const externalWebhooks = ({ webhooks }: Inventory): Live[] =>
  webhooks.filter(
    ({ webhooks: hooks = [] }) =>
      hooks.length > 0 && hooks.every(({ name }) => /^validate\.\w+\.external-secrets\.io$/.test(name)),
  );

export function cleanUp(inventory: Inventory, presence: Presence): MigrationStep[] {
  const webhooks = externalWebhooks(inventory);
  const converted = presence.crds
    .filter(({ crd, ours }) => ours && crd.spec.conversion?.strategy === "Webhook")
    .map(({ crd }) => crd);
  const held = inventory.namespaces.filter(({ metadata }) => metadata.finalizers?.some(isTheirs));
  const git = presence.installers.find(followsGit);
  const actions: Action[] = [
    ...(git ? [] : webhooks).map((object) => ({
      description: `delete ${nameOf(object)}`,
      run: (client: Client) => client.delete(object.resource, object),
    })),
    ...(git ? [] : converted).map((crd) => ({
      description: `switch off the conversion webhook of ${crd.metadata.name}`,
      run: (client: Client) =>
        client.patch(crd.resource, crd.metadata, { spec: { conversion: { strategy: "None", webhook: null } } }),
    })),
    ...(held.length > 0 ? [releaseNamespaces(held)] : []),
  ];
  const off = {
    webhook: { create: false },
    certController: { create: false },
    crds: { conversion: { enabled: false } },
  };
  const manual =
    !git || webhooks.length + converted.length === 0
      ? []
      : takesValues(git, presence.workloads[0])
        ? valuesInGit(git, off)
        : [
            `In Git, remove from ${git.id}: ${[...webhooks.map(nameOf), ...converted.map(({ metadata }) => `spec.conversion of ${metadata.name}`)].join(", ")}.`,
          ];
  if (!presence.found && actions.length === 0) return [];
  return [
    step("clean-up", "Remove External Secrets Operator's webhooks, and its finalizers on Namespaces", {
      why: ["Without their server, the webhooks refuse every change to an ExternalSecret or a store."],
      waitsFor: [...untilStopped(presence), ...untilReplaceable(presence)],
      manual,
      actions,
    }),
  ];
}

const isTheirs = (finalizer: string) => finalizer.startsWith(NAMESPACE_FINALIZER_PREFIX);

function releaseNamespaces(namespaces: Live[]): Action {
  return {
    description: `remove its finalizers from ${count(namespaces.length, "Namespace")}: ${namespaces.map(({ metadata }) => metadata.name).join(", ")}`,
    async run(client) {
      for (const { resource, metadata } of namespaces) {
        const latest = (await client.get(resource, metadata))?.metadata;
        const finalizers = latest?.finalizers?.filter((name) => !isTheirs(name));
        if (finalizers)
          await client.patch(resource, metadata, {
            metadata: { resourceVersion: latest?.resourceVersion, finalizers },
          });
      }
    },
  };
}

/** One step for all tools. Each is handed over as soon as it may be, whatever the others wait for. */
export function handOver({ destination }: Inventory, leaving: Presence[]): MigrationStep[] {
  if (!leaving.some(({ crds }) => crds.some(({ ours }) => ours))) return [];
  const pending = leaving.flatMap((presence) => {
    const crds = foreignCrds(presence)
      .filter(({ handedOver }) => !handedOver)
      .map(({ crd }) => crd);
    const waitsFor = [
      ...untilStopped(presence),
      ...untilReplaceable(presence),
      // It would put its own marks and schemas back.
      ...presence.installers.filter(followsGit).map(({ id }) => `${presence.tool.title} to be removed from ${id}`),
    ];
    const action: Action = {
      description: `give ${count(crds.length, "CRD")} of ${presence.tool.title} to Helm release ${destination.namespace}/${destination.name}`,
      async run(client) {
        for (const crd of crds) await client.patch(crd.resource, crd.metadata, handoverPatch(crd, destination));
      },
    };
    return crds.length > 0 ? [{ action, waitsFor }] : [];
  });
  const ready = pending.filter(({ waitsFor }) => waitsFor.length === 0);
  const waitsFor = pending.flatMap((each) => each.waitsFor);
  return [
    step("hand-over", "Hand the CRDs to Sealwright's chart", {
      actions: (ready.length > 0 ? ready : pending).map(({ action }) => action),
      ...(ready.length === 0
        ? { waitsFor }
        : { why: waitsFor.length > 0 ? [`The rest wait for ${waitsFor.join(", and ")}.`] : [] }),
    }),
  ];
}

function handoverPatch({ apiVersion }: Crd, { name, namespace }: Destination): object {
  const flux = ["helm", "kustomize"].flatMap((kind) =>
    ["name", "namespace"].map((field) => `${kind}.toolkit.fluxcd.io/${field}`),
  );
  return {
    metadata: {
      labels: { "app.kubernetes.io/managed-by": "Helm", ...Object.fromEntries(flux.map((label) => [label, null])) },
      annotations: { [RELEASE_NAME]: name, [RELEASE_NAMESPACE]: namespace, [HELM_POLICY]: "keep" },
      // Helm applies server-side, and would conflict with whoever wrote the schema before.
      managedFields: [
        {
          manager: "helm",
          operation: "Apply",
          apiVersion,
          fieldsType: "FieldsV1",
          fieldsV1: { "f:spec": { "f:versions": {} } },
        },
      ],
    },
  };
}
