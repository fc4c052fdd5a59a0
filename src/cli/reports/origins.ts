import { writerOf } from "../../converge/desired.ts";
import { plan } from "../../converge/plan.ts";
import { problemOf } from "../../converge/problem.ts";
import { readRecord } from "../../converge/record.ts";
import { ENCRYPTED_SECRETS } from "../../features/encrypted/schema.ts";
import { externalSecretSpec } from "../../features/external/api/external-secret.ts";
import { pushSecretSpec } from "../../features/external/api/push-secret.ts";
import { EXTERNAL_SECRETS, PUSH_SECRETS } from "../../features/external/api/resources.ts";
import { claimFor } from "../../features/sealed/content.ts";
import { ciphertextsOf, readSpec, SEALED_SECRETS } from "../../features/sealed/schema.ts";
import { SECRETS, type ObjectMeta, type Resource } from "../../kube/objects.ts";
import { matchesLabels, requirementsOf } from "../../kube/selector.ts";
import { circumstancesOf, readTarget } from "./circumstances.ts";
import { healthOfEncrypted } from "./encrypted.ts";
import { failed, healthOf, healthOfPlan, pausedAt, pending, type Health, type Reporting } from "./health.ts";
import type { Survey } from "./survey.ts";

/** An object that makes a Secret, or pushes one to a store. */
export interface Origin {
  resource: Resource;
  object: Reporting;
  /** The Secret's name. Empty for a PushSecret that picks by label, or pushes a generator's output. */
  secret: string;
  health: Health;
}

/** The objects that make or push Secrets, in one namespace or in all. */
export async function findOrigins(survey: Survey, namespace: string | undefined): Promise<Origin[]> {
  const secrets = await survey.list(SECRETS);
  const ofKind = async (resource: Resource): Promise<Origin[]> =>
    Promise.all(
      (await survey.list<Reporting>(resource, namespace)).items.map(async (object) => {
        const { name, promised } = secretOf(resource, object);
        const place = { namespace: object.metadata.namespace ?? "", name };
        const secret = secrets.get(place)?.metadata;
        const reported = resource === ENCRYPTED_SECRETS ? await healthOfEncrypted(survey, object) : healthOf(object);
        const absent =
          promised && !secret && secrets.covers(place.namespace) && !/^Secret(Deleted|Missing)$/.test(reported.reason);
        const health =
          reported.state === "Ready" && absent ? pending("Missing", "the Secret does not exist") : reported;
        return {
          resource,
          object,
          secret: name,
          health: pausedAt(object.metadata, resource === PUSH_SECRETS ? undefined : secret) ?? health,
        };
      }),
    );
  return (await Promise.all([SEALED_SECRETS, ENCRYPTED_SECRETS, EXTERNAL_SECRETS, PUSH_SECRETS].map(ofKind))).flat();
}

function secretOf(resource: Resource, { metadata, spec }: Reporting): { name: string; promised: boolean } {
  if (resource === PUSH_SECRETS)
    return { name: pushSecretSpec.safeParse(spec).data?.selector.secret?.name ?? "", promised: false };
  const target = resource === EXTERNAL_SECRETS ? externalSecretSpec.safeParse(spec).data?.target : undefined;
  return { name: target?.name || metadata.name, promised: target?.creationPolicy !== "None" };
}

/** Whether the origin is a PushSecret that picks this Secret by its labels. */
export function picksByLabel({ resource, object, secret }: Origin, metadata: ObjectMeta | undefined): boolean {
  const spec = resource === PUSH_SECRETS && !secret ? pushSecretSpec.safeParse(object.spec).data : undefined;
  const selector = spec?.selector.secret?.selector;
  return metadata !== undefined && selector !== undefined && matchesLabels(requirementsOf(selector), metadata.labels);
}

/** The cluster-wide object that made this one, if any. */
export const parentOf = ({ ownerReferences = [] }: ObjectMeta) =>
  ownerReferences.find(({ controller, kind }) => controller && /^Cluster(External|Push)Secret$/.test(kind));

/**
 * What `plan` would do for a SealedSecret that the operator has yet to serve, supposing that it decrypts. The live
 * values stand in for the sealed ones, which only the operator can read.
 */
export async function foresee(survey: Survey, origin: Origin): Promise<Health> {
  const { resource, object, health } = origin;
  if (resource !== SEALED_SECRETS || health.state !== "Pending") return health;
  try {
    const spec = readSpec(object.spec);
    const target = { kind: "Secret", namespace: object.metadata.namespace ?? "", name: origin.secret } as const;
    const live = await readTarget(survey, target);
    if (spec.data || (!live && !(await survey.list(SECRETS)).covers(target.namespace))) return health;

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
    const decision = plan(
      target,
      { writer, origin, claim: claimFor(origin, spec, live), content },
      live,
      circumstancesOf(survey, "sealed", writer, live),
    );
    return decision.action === "nothing" ? health : healthOfPlan(decision);
  } catch (error) {
    return failed(problemOf(error));
  }
}
