// Running beside External Secrets Operator, which keeps what only it can serve.
import { classOf, isStore } from "../features/external/support.ts";
import { OUR_CLASS, type External, type ExternalObjects } from "./external.ts";
import { marksOf } from "./installers.ts";
import type { Presence } from "./inventory.ts";
import { code, nameOf, step, type MigrationStep } from "./step.ts";
import { flagsOf } from "./tools.ts";

const takesClass = ({ kind }: External) => isStore(kind) || kind === "VaultDynamicSecret";

/** Each controller serves the stores of its class and those of none, so every store that moves needs ours. */
export function split(presence: Presence, external: ExternalObjects): MigrationStep {
  const theirs = external.oldClass;
  const supported = external.all.filter((object) => !external.unsupported.has(object));
  const moving = supported.filter((object) => takesClass(object) && (classOf(object) ?? theirs) === theirs);
  const stranded = [...external.unsupported.keys()].filter((object) =>
    external
      .sourcesOf(object)
      .some(
        (source) =>
          takesClass(source) &&
          !external.unsupported.has(source) &&
          (moving.includes(source) || classOf(source) === OUR_CLASS),
      ),
  );
  const storeless = supported.filter(
    (object) =>
      object.kind === "ExternalSecret" &&
      !external.sourcesOf(object).some(takesClass) &&
      !namesOurStore(object, external),
  );
  const fansOut =
    supported.some(({ kind }) => kind === "ClusterExternalSecret") &&
    ![...external.unsupported.keys()].some(({ kind }) => kind === "ClusterExternalSecret") &&
    presence.controllers.some(
      ({ container }) => flagsOf(container).get("enable-cluster-external-secret-reconciler") !== "false",
    );
  const names = (objects: External[]) => objects.map(nameOf).join(", ");
  const manual = [
    !presence.controllers.some(({ running }) => running) &&
      "Its controller is stopped, so nothing serves those. Start it again.",
    stranded.length > 0 &&
      `First give ${names(stranded)} a copy of the stores that move, with spec.controller: ${theirs}, or neither will serve them.`,
    ...moving.flatMap(assign),
    ...(storeless.length > 0 ? [`Both would serve ${names(storeless)}, for want of a store.`] : []),
    ...giveStores(storeless, moving, supported),
    fansOut &&
      "Both would serve ClusterExternalSecrets. Set processClusterExternalSecret: false in the old chart's values.",
  ].filter((line) => line !== false);
  const why = [
    `It goes on serving ${names([...external.unsupported.keys()])}, and keeps its CRDs and webhooks.`,
    `The stores that Sealwright serves get the class ${OUR_CLASS}, which makes it leave them alone.`,
  ];
  return step("split", "Split the work with External Secrets Operator", { why, manual });
}

/**
 * An edit makes External Secrets Operator generate new values, unless it names a store that exists and already has
 * another class. So the edits are shown only once the stores have theirs.
 */
function giveStores(storeless: External[], moving: External[], supported: External[]): string[] {
  if (storeless.length === 0) return [];
  if (moving.length > 0)
    return [
      "Do not edit those yet: their values would be generated anew. Run this again when the stores have their class.",
    ];
  const stores = supported.filter((object) => isStore(object.kind) && classOf(object) === OUR_CLASS);
  return storeless.map((object) => {
    const store =
      stores.find(({ metadata }) => metadata.namespace === object.metadata.namespace) ??
      stores.find(({ metadata }) => !metadata.namespace);
    return store
      ? `Add to the spec of ${nameOf(object)}: secretStoreRef: {kind: ${store.kind}, name: ${store.metadata.name}}`
      : `Before you edit ${nameOf(object)}, make a store for it with spec.controller: ${OUR_CLASS}, and run this again.`;
  });
}

function namesOurStore({ spec, metadata }: External, external: ExternalObjects): boolean {
  const { kind = "SecretStore", name = "" } =
    (spec as { secretStoreRef?: { kind?: string; name?: string } } | undefined)?.secretStoreRef ?? {};
  const store = external.lookup({ kind, name }, metadata.namespace);
  return store !== undefined && !external.unsupported.has(store);
}

function assign(object: External): string[] {
  const {
    resource,
    metadata: { namespace, name },
  } = object;
  const [installer] = marksOf(object);
  if (installer) {
    const where = `In ${installer.kind === "Helm release" ? "" : "Git, for "}${installer.id}`;
    return [`${where}: set spec.controller: ${OUR_CLASS} on ${nameOf(object)}.`];
  }
  const patch = JSON.stringify({ spec: { controller: OUR_CLASS } });
  return code(
    `kubectl patch ${resource.plural}.${resource.group} ${name}${namespace ? ` -n ${namespace}` : ""} --type=merge -p '${patch}'`,
  );
}
