// Where the old tools keep their keys.
import { SEALING_KEY_LABEL } from "../converge/guard.ts";
import { CHECKSUM } from "../features/encrypted/key-store.ts";
import { CONFIGS } from "../features/encrypted/schema.ts";
import { linkOf } from "../features/mirror/annotations.ts";
import type { Tool } from "../operator/replaced-tools.ts";
import { presenceOf, type Inventory, type Live } from "./inventory.ts";
import { ageKeySecrets } from "./sops.ts";
import { sealedSetting } from "./tools.ts";

/** The Secrets that hold a tool's keys. */
export function keysOf(inventory: Inventory, feature: Tool["feature"]): Live[] {
  const presence = presenceOf(inventory, feature);
  const secrets = presence ? inventory.secrets.filter(({ metadata }) => !linkOf(metadata)) : [];
  if (feature === "encrypted") return secrets.filter(({ metadata }) => CHECKSUM in (metadata.annotations ?? {}));
  if (feature === "sops") return ageKeySecrets(inventory);
  if (feature !== "sealed") return [];
  const legacy = presence?.controllers.map(
    (controller) =>
      `${controller.workload.metadata.namespace ?? ""}/${sealedSetting(controller, "key-prefix") ?? "sealed-secrets-key"}`,
  );
  return secrets.filter(
    ({ metadata: { namespace = "", name, labels = {} } }) =>
      SEALING_KEY_LABEL in labels || legacy?.includes(`${namespace}/${name}`),
  );
}

export const namespacesOf = (objects: Live[]): string[] =>
  [...new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))].sort();

/** The namespaces from which a tool reads its keys or configs: its controllers', or else wherever those are. */
export function keyNamespacesOf(inventory: Inventory, feature: "sealed" | "encrypted"): string[] {
  const { controllers = [], objects = [] } = presenceOf(inventory, feature) ?? {};
  if (controllers.length > 0) return namespacesOf(controllers.map(({ workload }) => workload));
  return namespacesOf(
    feature === "sealed" ? keysOf(inventory, feature) : objects.filter(({ kind }) => kind === CONFIGS.kind),
  );
}
