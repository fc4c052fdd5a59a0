// The chart values with which Sealwright does what the old controllers were set to do.
import type { Flag } from "../converge/flags.ts";
import { flags as sealedFlags } from "../features/sealed/flags.ts";
import { messageOf } from "../formats/text.ts";
import { variableOf } from "../kube/workloads.ts";
import type { Tool } from "../operator/replaced-tools.ts";
import type { ExternalObjects } from "./external.ts";
import { externalSettings, type ExternalValues } from "./external-settings.ts";
import { identityOf, type IdentityValues } from "./identity.ts";
import { presenceOf, type Controller, type Inventory } from "./inventory.ts";
import { keyNamespacesOf } from "./keys.ts";
import { serviceValues } from "./kubeseal.ts";
import { reloaderNamespaces, reloaderSettings } from "./reloader.ts";
import { dashed, flagsOf, sealedSetting } from "./tools.ts";

export interface ChartValues extends IdentityValues {
  sealed: { enabled: boolean; keyNamespace?: string; service?: { name: string; port?: number } };
  encrypted: { enabled: boolean; namespace?: string };
  mirror: { enabled: boolean };
  external: { enabled: boolean } & ExternalValues;
  restart?: { enabled: boolean };
  namespaces?: string[];
  labelSelector?: string;
  flags?: Record<string, string>;
  crds?: { install: boolean };
  specPolicy?: { enabled: boolean };
}

/** `gaps` says what the old controllers had that the values lack. */
export function chartValues(inventory: Inventory, external: ExternalObjects): { values: ChartValues; gaps: string[] } {
  const { destination, moving } = inventory;
  const enabled = (feature: Tool["feature"]) => ({
    enabled: presenceOf(inventory, feature) !== undefined || destination.features.includes(feature),
  });
  const elsewhere = (feature: "sealed" | "encrypted") =>
    keyNamespacesOf(inventory, feature)
      .slice(0, 1)
      .find((namespace) => namespace !== destination.namespace);
  const first = (feature: Tool["feature"]) => presenceOf(inventory, feature)?.controllers[0];
  const [keyNamespace, namespace, sealed] = [elsewhere("sealed"), elsewhere("encrypted"), first("sealed")];
  const service = serviceValues(inventory);
  const eso = externalSettings(inventory, external);
  const { carried, refused } = sealedSettings(sealed);
  const reloader = reloaderSettings(inventory);
  const restarts = presenceOf(inventory, "restart")?.found || destination.features.includes("restart");
  const flags = {
    ...carried,
    ...mirrorSettings(first("mirror")),
    ...eso.flags,
    ...reloader.flags,
  };
  const { gaps, ...scope } = scopeOf(inventory);
  const { withheld, ...identity } = identityOf(inventory);
  // Argo CD only templates, so the chart cannot see that the CRDs are another's.
  const blind = moving.some(
    ({ installers, crds }) =>
      installers.some(({ kind }) => kind === "Argo CD Application") &&
      crds.some(({ ours, replaced }) => ours && !replaced),
  );
  const values = {
    sealed: {
      ...enabled("sealed"),
      ...(keyNamespace && { keyNamespace }),
      ...(service && { service }),
    },
    encrypted: { ...enabled("encrypted"), ...(namespace && { namespace }) },
    mirror: enabled("mirror"),
    external: { ...enabled("external"), ...eso.values },
    ...(restarts && { restart: { enabled: true } }),
    ...scope,
    ...(Object.keys(flags).length > 0 && { flags }),
    ...(blind && { crds: { install: false } }),
    ...(eso.specPolicy && { specPolicy: { enabled: true } }),
    ...identity,
  };
  return { values, gaps: [...refused, ...eso.gaps, ...reloader.gaps, ...gaps, ...withheld] };
}

function sealedSettings(controller: Controller | undefined): { carried: Record<string, string>; refused: string[] } {
  const carried: Record<string, string> = {};
  const refused: string[] = [];
  for (const [key, flag] of Object.entries<Flag<unknown>>(sealedFlags)) {
    const name = dashed(key);
    const value =
      controller && (sealedSetting(controller, name) ?? (flag.alias && sealedSetting(controller, flag.alias)));
    if (!value || value === flag.shown) continue;
    try {
      flag.parse(value);
      carried[name] = value;
    } catch (error) {
      refused.push(`Sealed Secrets' --${name}=${value} is left out. ${messageOf(error)}`);
    }
  }
  return { carried, refused };
}

function mirrorSettings(controller: Controller | undefined): Record<string, string> {
  const excluded = controller && variableOf(controller.container, "ES_Reflector__Watcher__ExcludedNamespaces");
  return excluded ? { "mirror-exclude-namespaces": excluded } : {};
}

/** The namespaces that a controller serves. Absent for all. */
function namespacesServedBy(feature: Tool["feature"], controller: Controller): string[] | undefined {
  const { container, workload } = controller;
  const home = workload.metadata.namespace ?? "";
  if (feature === "external") return flagsOf(container).get("namespace")?.split(",");
  if (feature === "encrypted") {
    const watched = container.env?.find(({ name }) => name === "WATCH_NAMESPACE");
    return watched?.valueFrom ? [home] : watched?.value ? [watched.value] : undefined;
  }
  if (feature === "mirror") return undefined;
  if (feature === "restart") return reloaderNamespaces(controller);
  const more = sealedSetting(controller, "additional-namespaces");
  if (more) return [home, ...more.split(",")];
  return /^(0|f|false)$/i.test(sealedSetting(controller, "all-namespaces") ?? "") ? [home] : undefined;
}

/** One install has one scope for all its features, so a limit carries over only if every controller has one. */
function scopeOf({ moving }: Inventory): Pick<ChartValues, "namespaces" | "labelSelector"> & { gaps: string[] } {
  const scopes = moving.flatMap(({ tool, controllers }) =>
    controllers.map((controller) => ({
      tool,
      namespaces: namespacesServedBy(tool.feature, controller),
      selector: tool.feature === "sealed" ? sealedSetting(controller, "label-selector") : undefined,
    })),
  );
  const limited = scopes.length > 0 && scopes.every(({ namespaces }) => namespaces);
  const namespaces = limited ? [...new Set(scopes.flatMap((scope) => scope.namespaces ?? []))].sort() : undefined;
  const labelSelector = scopes.length === 1 ? scopes[0]?.selector : undefined;
  const gaps = scopes.flatMap(({ tool, namespaces: own, selector }) => {
    const narrower = own && (!namespaces || namespaces.some((name) => !own.includes(name)));
    const limit = narrower
      ? `the namespaces ${own.join(", ")}`
      : selector && !labelSelector && `the labels ${selector}`;
    return limit
      ? `${tool.title} is limited to ${limit}, and these values are not. To keep that, give it an install of its own: --features ${tool.feature}.`
      : [];
  });
  return { ...(namespaces && { namespaces }), ...(labelSelector && { labelSelector }), gaps };
}
