// External Secrets Operator's switches and narrowed rights, as flags and chart values of ours.
import { dirname } from "node:path/posix";
import type { Flag } from "../converge/flags.ts";
import { additionIn } from "../features/external/additions.ts";
import { flags as externalFlags } from "../features/external/flags.ts";
import { classOf, isStore } from "../features/external/support.ts";
import { messageOf } from "../formats/text.ts";
import { flags as operatorFlags } from "../operator/flags.ts";
import { OUR_CLASS, type ExternalObjects } from "./external.ts";
import { externalWebhooks } from "./handover.ts";
import { presenceOf, type Controller, type Inventory } from "./inventory.ts";
import type { Rights } from "./rights.ts";
import { nameOf } from "./step.ts";
import { dashed, flagsOf, mountsOf } from "./tools.ts";

export interface ExternalValues {
  serviceAccountTokens?: boolean;
  aggregateRoles?: string[];
}

const TITLE = "External Secrets Operator";
const OURS = new Map(
  Object.entries<Flag<unknown>>({ ...operatorFlags, ...externalFlags }).map(([key, flag]) => [dashed(key), flag]),
);
/** Flags that have the same name and meaning in both. */
const SHARED =
  /^(template-\w+-delimiter|enable-[\w-]+-reconciler|store-requeue-interval|unsafe-allow-generic-targets|metrics-(secure|auth|cert-dir|cert-name|key-name))$/;
/** Flags that other values follow from, or that only tune its own process. */
const SETTLED =
  /^(controller-class|namespace|loglevel|zap-.*|(metrics|live)-addr|(enable-)?leader-election.*|concurrent|client-(qps|burst)|enable-http2|.*cach(e|ing).*)$/;

/** `gaps` says what the controller had that the result lacks. */
export function externalSettings(inventory: Inventory, external: ExternalObjects) {
  const [controller] = presenceOf(inventory, "external")?.controllers ?? [];
  const { carried, lacking } = switchesOf(controller, external);
  const identity = external.identityNamespaces().join();
  const ours = external.all.filter((object) => !external.unsupported.has(object));
  // An install that was set up beside it keeps --leave-unsupported through `helm upgrade --reuse-values`.
  const leaves = external.isSplit || inventory.destination.flags.get("leave-unsupported") === "true";
  const additions = new Set(
    ours
      .filter(
        (object) =>
          leaves && (isStore(object.kind) ? !external.isSplit : object.resource.group.startsWith("generators.")),
      )
      .flatMap((object) => additionIn(object.kind, object) ?? []),
  );
  const orphans = ours.filter(
    (object) => !external.isSplit && (classOf(object) ?? external.ourClass) !== external.ourClass,
  );
  const flags: Record<string, string> = {
    ...carried,
    ...(external.ourClass !== "default" && { "controller-class": external.ourClass }),
    ...(external.isSplit && { "leave-unsupported": "true" }),
    ...(additions.size > 0 && { "also-serve": [...additions].sort().join() }),
    ...(identity && { "operator-identity-namespaces": identity }),
  };
  const rights = inventory.externalRights;
  const values: ExternalValues = {
    ...(rights?.anyToken === false && { serviceAccountTokens: false }),
    ...(rights &&
      !["view", "edit"].every((role) => rights.aggregatedTo.includes(role)) && { aggregateRoles: rights.aggregatedTo }),
  };
  const validates = hadWebhook(inventory);
  const gaps = [
    ...lacking,
    ...(orphans.length > 0
      ? [`Set spec.controller: ${external.ourClass} on ${orphans.map(nameOf).join(", ")}, or nothing will serve them.`]
      : []),
    ...(controller ? [...gapsInRights(rights), ...gapsInEnvironment(controller)] : []),
    ...(validates && !inventory.hasAdmissionPolicies
      ? [`Nothing will refuse a faulty spec as ${TITLE}'s webhook does: specPolicy.enabled needs Kubernetes 1.30.`]
      : []),
  ];
  return { flags, values, specPolicy: validates && inventory.hasAdmissionPolicies, gaps };
}

/** Its server outlasts the configurations, which `--apply` deletes. */
function hadWebhook(inventory: Inventory): boolean {
  const presence = presenceOf(inventory, "external");
  return presence !== undefined && (presence.hasWebhookServer || externalWebhooks(inventory).length > 0);
}

function switchesOf(controller: Controller | undefined, external: ExternalObjects) {
  const given = controller ? flagsOf(controller.container) : new Map<string, string>();
  const carried: Record<string, string> = {};
  const lacking: string[] = [];
  // The split step has this switched off so that Sealwright alone serves them.
  if (
    external.ourClass === OUR_CLASS &&
    external.all.some((object) => object.kind === "ClusterExternalSecret" && !external.unsupported.has(object))
  )
    given.delete("enable-cluster-external-secret-reconciler");
  for (const [name, value] of given) {
    const flag = SHARED.test(name) ? OURS.get(name) : undefined;
    try {
      if (flag && flag.parse(value) !== flag.fallback) carried[name] = value;
    } catch (error) {
      lacking.push(`${TITLE}'s --${name}=${value} is left out. ${messageOf(error)}`);
    }
  }
  const level = given.get("loglevel") ?? "";
  if (/^(debug|warn|error)$/.test(level)) carried["log-level"] = level;

  const folder = carried["metrics-cert-dir"];
  if (controller && folder) {
    const isMounted = mountsOf(controller.container).some(
      (path) => isWithin(folder, path) || isWithin(dirname(path), folder),
    );
    // Its chart always names a folder, and it signs its own certificate when there is none in it.
    if (!isMounted) delete carried["metrics-cert-dir"];
    else lacking.push(`Mount the certificate for /metrics at ${folder}, with extraVolumes and extraVolumeMounts.`);
  }
  const others = [...given.keys()].filter((name) => !SETTLED.test(name) && !(SHARED.test(name) && OURS.has(name)));
  if (others.length > 0)
    lacking.push(`Sealwright has no equivalent of ${TITLE}'s ${others.map((name) => `--${name}`).join(", ")}.`);
  return { carried, lacking };
}

const isWithin = (path: string, folder: string) => `${path}/`.startsWith(folder.replace(/\/*$/, "/"));

function gapsInRights(rights: Rights | undefined): string[] {
  if (!rights)
    return [
      `${TITLE}'s roles were not found, or you may not list them. If they are narrowed, set external.serviceAccountTokens and external.aggregateRoles.`,
    ];
  return [
    rights.tokenBindings.length > 0 &&
      `Add Sealwright's ServiceAccount to ${rights.tokenBindings.join(", ")}, or bind it alike: stores log in with those rights.`,
    !rights.clusterGenerators &&
      `${TITLE} may not read ClusterGenerators, and Sealwright will serve the objects that use one.`,
  ].filter((gap) => gap !== false);
}

/** Only names are shown: a value may be a credential. */
function gapsInEnvironment({ container }: Controller): string[] {
  const named = (pattern: RegExp) => (container.env ?? []).map(({ name }) => name).filter((name) => pattern.test(name));
  const vault = named(/^VAULT_/);
  const trust = [
    ...named(/^(SSL_CERT_(FILE|DIR)|AWS_CA_BUNDLE)$/),
    ...mountsOf(container)
      .filter((path) => isWithin(path, "/etc/ssl/certs") || isWithin("/etc/ssl/certs", path))
      .map((path) => `the volume at ${path}`),
  ];
  return [
    vault.length > 0 &&
      `Sealwright never reads ${vault.join(", ")} for a store. Put those settings in each Vault store's spec.`,
    trust.length > 0 &&
      `${TITLE} trusts a private CA through ${trust.join(", ")}. Carry those and their files over, with extraEnv, extraVolumes and extraVolumeMounts.`,
  ].filter((gap) => gap !== false);
}
