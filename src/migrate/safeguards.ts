// The steps that come first: after them, removing an old tool destroys nothing.
import { SEALING_KEY_LABEL } from "../converge/guard.ts";
import { CONFIGS } from "../features/encrypted/schema.ts";
import type { Client } from "../kube/client.ts";
import { CRDS, keyOf } from "../kube/objects.ts";
import { isTrackingAnnotation, isTrackingLabel } from "../kube/tracking.ts";
import type { ExternalObjects } from "./external.ts";
import { HELM_POLICY, keepInRelease } from "./helm-release.ts";
import { followsGit, holds, isKept, keepMark, marksOf, type Installer } from "./installers.ts";
import { presenceOf, type Inventory, type Live, type Presence } from "./inventory.ts";
import { keysOf, namespacesOf } from "./keys.ts";
import { code, nameOf, namesOf, step, valuesInGit, type Action, type MigrationStep } from "./step.ts";

/** What one installer would delete with an old tool, and must not. */
export interface Risk {
  presence: Presence;
  installer: Installer;
  objects: Live[];
}

const UNDELETABLE = ["default", "kube-system", "kube-public"];

export function backUp(inventory: Inventory, installed: boolean): MigrationStep[] {
  const sealingKeys = keysOf(inventory, "sealed");
  // A key with no label is known by its name, which is its controller's --key-prefix.
  const prefixFlag = (namespace: string) =>
    sealingKeys
      .filter(({ metadata }) => metadata.namespace === namespace && !(SEALING_KEY_LABEL in (metadata.labels ?? {})))
      .map(({ metadata }) => ` --key-prefix ${metadata.name}`);
  const manual = [
    ...namespacesOf(sealingKeys).flatMap((namespace) => {
      const [first = "", ...others] = prefixFlag(namespace);
      return [first, ...others].map(
        (flag, index) =>
          `sealwright keys backup ${namespace}-sealing-keys${index || ""}.yaml --key-namespace ${namespace}${flag}`,
      );
    }),
    ...[...keysOf(inventory, "encrypted"), ...keysOf(inventory, "sops")].map(
      ({ metadata: { namespace = "", name } }) =>
        `(umask 077; kubectl get secret -n ${namespace} ${name} -o yaml > ${namespace}-${name}.yaml)`,
    ),
  ].flatMap(code);
  // No cluster shows whether this was done, so it is asked for until the move has been made.
  return manual.length === 0 ? [] : [step("back-up", "Back up the keys", installed ? {} : { manual })];
}

export async function findRisks(inventory: Inventory, external: ExternalObjects): Promise<Risk[]> {
  const accounts = external.all.flatMap((object) => external.accountsOf(object));
  const declared = [...inventory.moving, ...inventory.staying].flatMap(({ objects }) => objects);
  const risks = new Map<string, Risk>();
  for (const presence of inventory.moving.filter(({ found }) => found)) {
    const keys = keysOf(inventory, presence.tool.feature);
    const homes = namespacesOf(keys).filter((name) => !UNDELETABLE.includes(name));
    const namespaces = inventory.namespaces.filter(({ metadata }) => homes.includes(metadata.name));
    const crds = presence.crds.map(({ crd }) => crd);
    const around = await Promise.all(namespaces.map(inventory.installerOf));
    for (const installer of [...presence.installers, ...around.filter(followsGit)]) {
      // A Kustomization or an Application may hold every manifest there is, and those must stay prunable.
      const precious = [
        ...crds,
        ...keys,
        ...namespaces,
        ...accounts,
        ...(presence.tool.feature === "external" ? inventory.sdkServers : []),
        ...(installer.release ? [...declared, ...inventory.namespaces] : []),
      ];
      // Argo CD puts no mark on a CRD.
      const unmarked = (object: Live) =>
        installer.kind === "Argo CD Application" &&
        marksOf(object).length === 0 &&
        presence.crds.some(({ crd, replaced }) => crd === object && !replaced);
      const objects = precious.filter(
        (object) => (holds(installer, object) || unmarked(object)) && !isKept(installer, object),
      );
      const earlier = risks.get(installer.id)?.objects ?? [];
      if (objects.length > 0)
        risks.set(installer.id, { presence, installer, objects: [...new Set([...earlier, ...objects])] });
    }
  }
  return [...risks.values()];
}

export function keep(inventory: Inventory, risks: Risk[]): MigrationStep[] {
  if (!inventory.moving.some(({ installers }) => installers.length > 0) && risks.length === 0) return [];
  return [
    step("keep", "Keep the CRDs from going with the old tools", {
      why: ["Deleting a CRD deletes its objects, and every Secret that they own."],
      manual: risks.flatMap(keepInGit),
      // Flux takes an edited record for a foreign release, and installs it again without the edit.
      actions: risks.filter(({ installer }) => installer.kind !== "Flux HelmRelease").map(keepNow),
    }),
  ];
}

function keepNow({ installer, objects }: Risk): Action {
  return {
    description: `have ${installer.id} leave behind ${namesOf(objects)}`,
    async run(client) {
      // `helm upgrade` reads the live object, and `helm uninstall` the record. An ExternalSecret takes a new annotation
      // for an edit, and would generate its values anew, so such objects are marked in the record alone.
      for (const object of objects.filter(
        ({ resource }) => ["", "apps"].includes(resource.group) || resource === CRDS,
      )) {
        const annotations = Object.fromEntries([keepMark(installer, object)]);
        await client.patch(object.resource, object.metadata, { metadata: { annotations } });
      }
      if (installer.release) await keepInRelease(client, installer.release, objects);
    },
  };
}

function keepInGit({ presence, installer, objects }: Risk): string[] {
  if (installer.kind !== "Flux HelmRelease") return [];
  const byValue = presence.tool.feature === "external" ? presence.crds.map(({ crd }): Live => crd) : [];
  const rest = objects.filter((object) => !byValue.includes(object));
  return [
    ...(rest.length < objects.length
      ? valuesInGit(installer, { crds: { annotations: { [HELM_POLICY]: "keep" } } })
      : []),
    ...(rest.length > 0
      ? [`In Git, have ${installer.id} annotate these ${HELM_POLICY}: keep, by its values or a post-renderer:`]
      : []),
    ...rest.map(nameOf).flatMap(code),
  ];
}

export function detach(inventory: Inventory): MigrationStep[] {
  const stores = keysOf(inventory, "encrypted");
  const actions = stores
    .filter(({ metadata }) => metadata.ownerReferences?.some(({ kind }) => kind === CONFIGS.kind))
    .map((store): Action => ({
      description: `detach key store ${keyOf(store.metadata)} from its config`,
      run: (client) => detachStore(client, store),
    }));
  const why = ["Deleting a config would have the garbage collector destroy its private key."];
  const matters = actions.length > 0 || (stores.length > 0 && presenceOf(inventory, "encrypted")?.found);
  return matters ? [step("detach", "Detach secreter's key stores", { why, actions })] : [];
}

/** A key store has its config's tracking marks. With those and no owner, the config's deployer would prune it. */
async function detachStore(client: Client, { resource, metadata: name }: Live): Promise<void> {
  // An earlier step may have changed it.
  const { resourceVersion, ownerReferences, labels, annotations } =
    (await client.get(resource, name))?.metadata ?? name;
  const removing = (marks: object | undefined, isTracking: (key: string) => boolean) =>
    Object.fromEntries(
      Object.keys(marks ?? {})
        .filter(isTracking)
        .map((key) => [key, null]),
    );
  await client.patch(resource, name, {
    metadata: {
      resourceVersion,
      ownerReferences: ownerReferences?.filter(({ kind }) => kind !== CONFIGS.kind),
      labels: removing(labels, isTrackingLabel),
      annotations: removing(annotations, isTrackingAnnotation),
    },
  });
}
