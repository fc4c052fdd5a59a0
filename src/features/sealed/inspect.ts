import { writerOf } from "../../converge/desired.ts";
import { problemOf } from "../../converge/errors.ts";
import { CERTIFICATE_CONFIG_MAP } from "../../converge/guard.ts";
import { plan } from "../../converge/plan.ts";
import { readRecord } from "../../converge/record.ts";
import { inBatches, type ClusterReader } from "../../inspect/cluster-reader.ts";
import { flowOf, group } from "../../inspect/flow.ts";
import { failed, healthOfPlan, type Health, type Reporting } from "../../inspect/health.ts";
import type { Inspector, LineageNode } from "../../inspect/inspector.ts";
import { CONFIG_MAPS, SECRETS, type DataObject, type ObjectMeta } from "../../kube/objects.ts";
import { checkSealed, claimsOfSealed } from "./check.ts";
import { claimFor } from "./content.ts";
import { HINTS, readHints } from "./hints.ts";
import { ciphertextsOf, readSpec, SEALED_SECRETS } from "./schema.ts";

export const inspector: Inspector = {
  check: checkSealed,
  claims: claimsOfSealed,
  async flows(cluster, namespace) {
    const { items } = await cluster.list<Reporting>(SEALED_SECRETS, namespace);
    return inBatches(items, (object) =>
      flowOf(cluster, SEALED_SECRETS, object, {
        predict: (health) => predict(cluster, object, health),
        sources: (node, secret) => sealingKeysOf(cluster, object, node, secret),
      }),
    );
  },
  originKinds: [SEALED_SECRETS.kind],
};

async function sealingKeysOf(
  cluster: ClusterReader,
  { metadata, spec }: Reporting,
  next: LineageNode,
  secret: ObjectMeta | undefined,
): Promise<LineageNode[]> {
  let ciphertexts: Map<string, string>;
  try {
    ciphertexts = ciphertextsOf(readSpec(spec));
  } catch {
    return [];
  }
  const hints = readHints(metadata.annotations?.[HINTS], ciphertexts);
  const published = await cluster.peek<DataObject>(CONFIG_MAPS, {
    namespace: cluster.options.operatorNamespace,
    name: CERTIFICATE_CONFIG_MAP,
  });
  const newest = published?.data?.fingerprint;
  // A value with no hint was opened by a key that the Secret's record names, by the start of its fingerprint.
  const signedWith = readRecord(secret).get(`SealedSecret/${metadata.name}`)?.signedWith;
  const [recorded, ...others] = signedWith ?? [];
  const unhinted = recorded && others.length === 0 && next.state === "Ready" ? `SHA256:${recorded}` : "";
  const keys = group(
    [...ciphertexts.keys()].map((key) => [hints.get(key)?.key.slice(0, "SHA256:".length + 12) ?? unhinted, key]),
  );
  // Few users may read the keys, so only the operator's report shows whether the cluster has one.
  const standingOf = (fingerprint: string): string => {
    if (!fingerprint) return "";
    if (newest?.startsWith(fingerprint)) return "newest; ";
    if (next.message?.includes(`lacks or has retired (${fingerprint}`)) return "this cluster lacks or has retired it; ";
    const opened = next.state === "Ready" && (signedWith?.some((key) => `SHA256:${key}` === fingerprint) ?? true);
    return opened && newest ? "not the newest; " : "";
  };
  return [...keys].map(([fingerprint, values]) => {
    return {
      kind: "Sealing key",
      name: fingerprint ? `${fingerprint}…` : "(no hint)",
      detail: `${standingOf(fingerprint)}seals ${cluster.listed(values)}`,
      children: [next],
    };
  });
}

/**
 * What `plan` would do for a SealedSecret that the operator has yet to serve, supposing that it decrypts. The live
 * values stand in for the sealed ones, which only the operator can read.
 */
async function predict(cluster: ClusterReader, object: Reporting, health: Health): Promise<Health> {
  if (health.state !== "Pending") return health;
  const origin = { resource: SEALED_SECRETS, object };
  try {
    const spec = readSpec(object.spec);
    const target = { kind: "Secret", namespace: object.metadata.namespace ?? "", name: object.metadata.name } as const;
    const live = await cluster.readTarget(target);
    if (spec.data || (!live && !(await cluster.list(SECRETS)).covers(target.namespace))) return health;

    const writer = writerOf(origin);
    const { type, immutable, metadata, data: templates } = spec.template ?? {};
    const keys = [...ciphertextsOf(spec).keys(), ...Object.keys(templates ?? {})].filter(
      (key) => templates?.[key] !== null,
    );
    const content = {
      data: new Map(keys.map((key) => [key, live?.data.get(key) ?? Buffer.alloc(0)])),
      type: type || (readRecord(live?.metadata).get(writer)?.type && "Opaque"),
      immutable,
      labels: metadata?.labels ?? {},
      annotations: metadata?.annotations ?? {},
    };
    const desired = { writer, origin, claim: claimFor(origin, spec, live), content };
    const decision = plan(target, desired, live, cluster.planContext("sealed", writer, live));
    return decision.action === "nothing" ? health : healthOfPlan(decision);
  } catch (error) {
    return failed(problemOf(error));
  }
}
