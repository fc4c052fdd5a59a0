import { CERTIFICATE_CONFIG_MAP } from "../../converge/guard.ts";
import { readRecord } from "../../converge/record.ts";
import { ENCRYPTED_SECRETS } from "../../features/encrypted/schema.ts";
import { definitions } from "../../features/external/api/definitions.ts";
import { externalSecretSpec } from "../../features/external/api/external-secret.ts";
import { pushSecretSpec } from "../../features/external/api/push-secret.ts";
import { EXTERNAL_SECRETS } from "../../features/external/api/resources.ts";
import { isStore, storeNamed, type Named } from "../../features/external/support.ts";
import { HINTS, readHints } from "../../features/sealed/hints.ts";
import { ciphertextsOf, readSpec, SEALED_SECRETS } from "../../features/sealed/schema.ts";
import { CONFIG_MAPS, keyOf, type DataObject, type ObjectMeta } from "../../kube/objects.ts";
import { configOf } from "./encrypted.ts";
import { failed, healthOf, type Reporting } from "./health.ts";
import type { Origin } from "./origins.ts";
import type { Survey } from "./survey.ts";
import type { Step } from "./tree.ts";

const NOT_FOUND = failed({ reason: "NotFound", message: "it does not exist. Create it, or correct the name." });

function group(pairs: (readonly [string, string])[]): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const [name, member] of pairs) groups.set(name, [...(groups.get(name) ?? []), member]);
  return groups;
}

/** The keys, stores and generators that an origin's values come from, each leading to `next`. */
export async function sourcesOf(
  survey: Survey,
  origin: Origin,
  secret: ObjectMeta | undefined,
  next: Step,
): Promise<Step[]> {
  if (origin.resource === SEALED_SECRETS) return sealingKeysOf(survey, origin.object, secret, next);
  if (origin.resource === ENCRYPTED_SECRETS) return [await configOf(survey, origin.object, next)];
  if (origin.resource === EXTERNAL_SECRETS) return storesOf(survey, origin.object, next);
  const generator = pushSecretSpec.safeParse(origin.object.spec).data?.selector.generatorRef;
  return generator
    ? [{ ...(await storeStep(survey, generator, origin.object.metadata.namespace, [])), children: [next] }]
    : [];
}

async function sealingKeysOf(
  survey: Survey,
  { metadata, spec }: Reporting,
  secret: ObjectMeta | undefined,
  next: Step,
): Promise<Step[]> {
  let ciphertexts: Map<string, string>;
  try {
    ciphertexts = ciphertextsOf(readSpec(spec));
  } catch {
    return [];
  }
  const hints = readHints(metadata.annotations?.[HINTS], ciphertexts);
  const published = await survey.peek<DataObject>(CONFIG_MAPS, {
    namespace: survey.operatorNamespace,
    name: CERTIFICATE_CONFIG_MAP,
  });
  const newest = published?.data?.fingerprint;
  // A value with no hint was opened by a key that the Secret's record names, by the start of its fingerprint.
  const [recorded, ...others] = readRecord(secret).get(`SealedSecret/${metadata.name}`)?.signedWith ?? [];
  const unhinted = recorded && others.length === 0 && next.state === "Ready" ? `SHA256:${recorded}` : "";
  const keys = group(
    [...ciphertexts.keys()].map((key) => [hints.get(key)?.key.slice(0, "SHA256:".length + 12) ?? unhinted, key]),
  );
  return [...keys].map(([fingerprint, values]) => {
    const age = fingerprint && newest ? (newest.startsWith(fingerprint) ? "newest; " : "not the newest; ") : "";
    return {
      kind: "Sealing key",
      name: fingerprint ? `${fingerprint}…` : "(no hint)",
      detail: `${age}seals ${survey.listed(values)}`,
      children: [next],
    };
  });
}

async function storesOf(survey: Survey, { metadata, spec }: Reporting, next: Step): Promise<Step[]> {
  const { data = [], dataFrom = [], secretStoreRef } = externalSecretSpec.safeParse(spec).data ?? {};
  const reads = [
    ...dataFrom.map(({ extract, find, sourceRef }) => ({
      sourceRef,
      what: extract?.key ?? (find && `a search of ${find.path ?? "all paths"}`),
    })),
    ...data.map(({ remoteRef: { key, property }, sourceRef }) => ({
      sourceRef,
      what: property ? `${key}#${property}` : key,
    })),
  ];
  const bySource = group(
    reads.map(({ sourceRef, what = "" }) => {
      const { kind, name } = sourceRef?.generatorRef ?? storeNamed(sourceRef?.storeRef ?? secretStoreRef);
      return [`${kind}/${name}`, what];
    }),
  );
  return Promise.all(
    [...bySource].map(async ([source, paths]) => {
      const [kind = "", name = ""] = source.split("/");
      return {
        ...(await storeStep(survey, { kind, name }, metadata.namespace, paths.filter(Boolean))),
        children: [next],
      };
    }),
  );
}

/** The stores that a PushSecret writes to. */
export async function destinationsOf(survey: Survey, { metadata, spec }: Reporting): Promise<Step[]> {
  const { secretStoreRefs = [], data = [], dataTo = [] } = pushSecretSpec.safeParse(spec).data ?? {};
  const paths = [
    ...new Set([
      ...data.map(({ match }) => match.remoteRef.remoteKey),
      ...dataTo.flatMap(({ remoteKey }) => remoteKey ?? []),
    ]),
  ];
  return Promise.all(
    secretStoreRefs.map(async ({ kind, name }) =>
      name
        ? storeStep(survey, { kind, name }, metadata.namespace, paths)
        : { kind, name: "(by label)", detail: survey.listed(paths), children: [] },
    ),
  );
}

async function storeStep(
  survey: Survey,
  { kind, name }: Named,
  home: string | undefined,
  paths: string[],
): Promise<Step> {
  const resource = definitions.find((each) => each.resource.kind === kind)?.resource;
  const place = { namespace: kind.startsWith("Cluster") ? undefined : home, name };
  const step = { kind, name: keyOf(place), children: [] };
  if (!resource) return { ...step, detail: "generator" };
  const stores = await survey.list<Reporting>(resource, home);
  const store = stores.get(place);
  const [provider] = Object.keys((store?.spec as { provider?: object } | undefined)?.provider ?? {});
  const absent = !store && stores.covers(home ?? "") && NOT_FOUND;
  if (!isStore(kind)) return { ...step, ...absent, detail: "generator" };
  return {
    ...step,
    ...(store ? healthOf(store) : absent),
    detail: [provider, survey.listed(paths)].filter(Boolean).join(": "),
  };
}
