// What a move from sops-secrets-operator needs: its age identities, its flags, and the objects that would not open.
import { posix } from "node:path";
import { problemOf } from "../converge/errors.ts";
import { readMetadata } from "../features/sops/format/metadata.ts";
import { listRecipients, whyUnsupported } from "../features/sops/keys/data-key.ts";
import { isService } from "../features/sops/keys/services.ts";
import type { SopsSecret } from "../features/sops/schema.ts";
import { podOf, variableOf } from "../kube/workloads.ts";
import { presenceOf, type Controller, type Inventory, type Live } from "./inventory.ts";
import { flagsOf } from "./tools.ts";

export interface SopsValues {
  enabled: boolean;
  ageKeySecret?: { name: string; key: string };
}

/** The Secret from which a controller gets its age identities, as a variable or as a mounted file. */
function ageKeySecretOf({ workload, container }: Controller): SopsValues["ageKeySecret"] {
  const reference = container.env?.find(({ name }) => name === "SOPS_AGE_KEY")?.valueFrom?.secretKeyRef;
  const file = variableOf(container, "SOPS_AGE_KEY_FILE");
  for (const mount of file ? (container.volumeMounts ?? []) : []) {
    const path = posix.join(mount.subPath ?? "", posix.relative(mount.mountPath, file ?? ""));
    const secret = podOf(workload).volumes?.find(({ name }) => name === mount.name)?.secret;
    if (secret?.secretName && !posix.relative(mount.mountPath, file ?? "").startsWith(".."))
      return { name: secret.secretName, key: secret.items?.find((item) => item.path === path)?.key ?? path };
  }
  return reference?.name && reference.key ? { name: reference.name, key: reference.key } : undefined;
}

export const ageKeySecrets = (inventory: Inventory): Live[] =>
  (presenceOf(inventory, "sops")?.controllers ?? []).flatMap((controller) =>
    inventory.secrets.filter(
      ({ metadata }) =>
        metadata.namespace === controller.workload.metadata.namespace &&
        metadata.name === ageKeySecretOf(controller)?.name,
    ),
  );

/** The feature is opt-in, so it has values only where its tool was found. `gaps` says what is left to a person. */
export function sopsSettings(inventory: Inventory): {
  values?: SopsValues;
  flags: Record<string, string>;
  gaps: string[];
} {
  const presence = presenceOf(inventory, "sops");
  const [controller] = presence?.controllers ?? [];
  if (!presence?.found && !inventory.destination.features.includes("sops")) return { flags: {}, gaps: [] };
  if (!controller) return { values: { enabled: true }, flags: {}, gaps: [] };

  const ageKeySecret = ageKeySecretOf(controller);
  const [from, to] = [controller.workload.metadata.namespace ?? "", inventory.destination.namespace];
  const variables = (controller.container.env ?? []).map(({ name }) => name);
  const sources = variables.filter((name) => name.startsWith("SOPS_AGE_KEY"));
  const vault = variables.filter((name) => name.startsWith("VAULT_"));
  const enforces = /^(1|t|true)$/i.test(flagsOf(controller.container).get("default-enforce-ownership") ?? "");
  const gaps = [
    ageKeySecret &&
      from !== to &&
      `First copy Secret ${from}/${ageKeySecret.name} to the namespace ${to}: it holds the age identities.`,
    sources.length > (ageKeySecret ? 1 : 0) &&
      `Put all the age identities of ${sources.join(" and ")} in one Secret of the namespace ${to}, and name it in sops.ageKeySecret.`,
    vault.length > 0 && `Add ${vault.join(", ")} to extraEnv yourself, for SopsSecrets that use Vault.`,
  ];
  return {
    values: { enabled: true, ...(ageKeySecret && { ageKeySecret }) },
    flags: enforces ? { "default-enforce-ownership": "true" } : {},
    gaps: gaps.filter((gap) => typeof gap === "string"),
  };
}

/**
 * Why an object will not open with the chart values alone. A key service is never put in the values: a tenant wrote its
 * address, and it would be sent the operator's credentials.
 */
export function whyClosed(
  object: SopsSecret,
): { reason: "Invalid" | "Unsupported" | "KeyNotListed"; message: string } | undefined {
  let recipients;
  try {
    recipients = readMetadata(object.sops).groups.flat();
  } catch (error) {
    return { reason: "Invalid", message: problemOf(error).message };
  }
  if (recipients.some((recipient) => recipient.source === "age" && !whyUnsupported(recipient))) return undefined;
  const services = recipients.filter(isService);
  if (services.length > 0)
    return {
      reason: "KeyNotListed",
      message: `it needs ${listRecipients(services)}. If that key is yours, list it in the chart's sops.keys, and let Sealwright's identity decrypt with it.`,
    };
  const [cure = "Its keys' names are malformed."] = recipients.flatMap((recipient) => whyUnsupported(recipient) ?? []);
  return { reason: "Unsupported", message: `it is encrypted only for ${listRecipients(recipients)}. ${cure}` };
}
