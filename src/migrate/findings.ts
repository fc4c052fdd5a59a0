// What Sealwright could not serve as things stand, and why.
import { Guard } from "../converge/guard.ts";
import { problemOf } from "../converge/errors.ts";
import { CONFIGS, readProviders, secretsOf } from "../features/encrypted/schema.ts";
import { pushSecretSpec } from "../features/external/api/push-secret.ts";
import { peek } from "../features/external/api/read.ts";
import { asksToCreate, faultsIn, whyCannotCreate } from "../features/external/checks.ts";
import { ALLOWED, isTrue } from "../features/mirror/annotations.ts";
import { describeFault, rulesOf } from "../features/mirror/rules.ts";
import { readSpec, type SealedSecret } from "../features/sealed/schema.ts";
import { keyOf } from "../kube/objects.ts";
import { checkTemplate } from "../template/render.ts";
import type { External, ExternalObjects } from "./external.ts";
import { about, type Finding } from "./finding.ts";
import { whyNotReplaceable } from "./handover.ts";
import { holds, isKept } from "./installers.ts";
import { presenceOf, type Inventory, type Live } from "./inventory.ts";
import { keyNamespacesOf } from "./keys.ts";
import { whyAddressChanges } from "./kubeseal.ts";
import { reloaderFindings } from "./reloader.ts";

const NEW_IDENTITY = "Let Sealwright's ServiceAccount use the same Vault role or cloud role before you switch.";
const NOT_FOR_KEYS = "Back keys up with sealwright keys backup, or kubectl get.";

export function findObstacles(inventory: Inventory, external: ExternalObjects): Finding[] {
  const guard = new Guard({ namespace: inventory.destination.namespace });
  const keys = new Set(
    inventory.secrets.filter(({ metadata }) => guard.isKeyMaterial(metadata)).map(({ metadata }) => keyOf(metadata)),
  );
  const objectsOf = (feature: "sealed" | "encrypted") => presenceOf(inventory, feature)?.objects ?? [];
  const sealedMoves = presenceOf(inventory, "sealed")?.found ?? false;
  const mirrored = presenceOf(inventory, "mirror") ? [...inventory.secrets, ...inventory.configMaps] : [];
  return [
    ...inInstalls(inventory),
    ...reloaderFindings(inventory),
    ...objectsOf("sealed").flatMap((object) => orInvalid(object, inSealedSecret(object, guard, sealedMoves))),
    ...objectsOf("encrypted").flatMap((object) => orInvalid(object, inConfig(object))),
    ...mirrored.flatMap((object) => [...inMirrorSource(object, keys)]),
    ...external.all.flatMap((object) => [
      ...inExternal(object, external, keys),
      ...inLogin(object, external, inventory),
    ]),
  ];
}

function orInvalid(object: Live, findings: Iterable<Finding>): Finding[] {
  try {
    return [...findings];
  } catch (error) {
    return [about(object, "Invalid", problemOf(error).message)];
  }
}

function* inInstalls(inventory: Inventory): Generator<Finding> {
  for (const installed of inventory.moving.flatMap(({ crds }) => crds)) {
    const why = whyNotReplaceable(installed);
    if (why) yield about(installed.crd, "Version", why);
  }
  const { kubeseal } = inventory;
  const change = whyAddressChanges(inventory);
  if (kubeseal && change)
    yield {
      kind: "Service",
      namespace: kubeseal.namespace,
      name: kubeseal.name,
      reason: "KubesealAddress",
      message: change,
    };
  for (const feature of ["sealed", "encrypted"] as const) {
    const [first, ...others] = keyNamespacesOf(inventory, feature);
    for (const name of others) {
      const message = `it has keys of its own, and one install reads those of one namespace, here "${first ?? ""}". Copy them there, or make a second install.`;
      yield { kind: "Namespace", name, reason: "SeveralInstalls", message };
    }
  }
}

function* inSealedSecret(object: Live<SealedSecret>, guard: Guard, isMoving: boolean): Generator<Finding> {
  const { template, encryptedData } = readSpec(object.spec);
  const { type, data } = template ?? {};
  for (const [name, source] of Object.entries(data ?? {})) checkTemplate(source ?? "", { name, dialect: "sealed" });
  const inBoth = Object.keys(encryptedData ?? {}).filter(
    (name) => Object.hasOwn(data ?? {}, name) && data?.[name] !== null,
  );
  if (isMoving && inBoth.length > 0)
    yield about(
      object,
      "NameInBoth",
      `encryptedData and template.data both have ${inBoth.map((name) => JSON.stringify(name)).join(", ")}. Sealed Secrets 0.36 writes the template's result, and Sealwright the decrypted value. To keep the result, rename the key in encryptedData and in the template's text.`,
    );
  if (guard.forbidsType(type))
    yield about(
      object,
      "TokenType",
      `a Secret of type ${type ?? ""} grants access to the cluster. It needs --allow-token-secrets.`,
    );
}

function* inConfig(object: Live): Generator<Finding> {
  for (const provider of object.kind === CONFIGS.kind ? readProviders(object) : [])
    if (secretsOf(provider).length === 0)
      yield about(
        object,
        "OperatorIdentity",
        `provider "${provider.name}" uses the operator's cloud identity. ${NEW_IDENTITY}`,
      );
}

function* inMirrorSource(object: Live, keys: Set<string>): Generator<Finding> {
  if (!isTrue(object.metadata, ALLOWED)) return;
  for (const fault of rulesOf(object.metadata).faults) yield about(object, "Pattern", describeFault(fault));
  if (object.kind === "Secret" && keys.has(keyOf(object.metadata)))
    yield about(object, "KeyMaterial", `it holds a private key, which is never mirrored. ${NOT_FOR_KEYS}`);
}

function* inExternal(object: External, external: ExternalObjects, keys: Set<string>): Generator<Finding> {
  const lack = external.unsupported.get(object);
  if (lack) {
    yield about(object, "Unsupported", lack.replace(/ Leave it to .*/, ""));
    return;
  }
  for (const { reason, message } of faultsIn(object))
    yield about(object, "Invalid", reason === "TemplateError" ? `template: ${message}` : message);

  const readOnly =
    asksToCreate(object) && external.sourcesOf(object).find(({ status }) => status?.capabilities === "ReadOnly");
  const why =
    whyCannotCreate(object, external.lookup) ??
    (readOnly && `${readOnly.kind} "${readOnly.metadata.name}" is read-only.`);
  if (why) yield about(object, "CannotCreate", `it asks for missing values to be created, but ${why}`);

  const name = object.kind === "PushSecret" && peek(pushSecretSpec, object)?.selector.secret?.name;
  if (name && keys.has(keyOf({ namespace: object.metadata.namespace, name })))
    yield about(object, "KeyMaterial", `Secret "${name}" holds a private key, which is never pushed. ${NOT_FOR_KEYS}`);
}

function* inLogin(object: External, external: ExternalObjects, inventory: Inventory): Generator<Finding> {
  if (external.unsupported.has(object)) return;
  if (external.usesOperatorIdentity(object)) {
    const leave = object.kind === "ClusterSecretStore" ? "" : ", which the values allow for its namespace";
    yield about(object, "OperatorIdentity", `it logs in as the operator${leave}. ${NEW_IDENTITY}`);
  }
  for (const account of external.accountsOf(object)) {
    const owner = presenceOf(inventory, "external")?.installers.find((installer) => holds(installer, account));
    if (!owner) continue;
    const fate = isKept(owner, account)
      ? "It is kept, but its role bindings go with that"
      : "It and its role bindings go with that";
    const message = `it logs in as ServiceAccount ${keyOf(account.metadata)}, of ${owner.id}. ${fate}: give the store an account of its own.`;
    yield about(object, "ServiceAccount", message);
  }
}
