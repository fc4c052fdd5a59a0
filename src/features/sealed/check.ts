import type { KeyObject } from "node:crypto";
import { problemOf } from "../../converge/errors.ts";
import { missingKeys } from "../../converge/target.ts";
import { claimOfOwnName } from "../../inspect/checks/owners.ts";
import { error, warning, type Remark } from "../../inspect/finding.ts";
import type { CheckContext, Claim } from "../../inspect/inspector.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { keyFault } from "../../manifests/secret.ts";
import { checkTemplate } from "../../template/render.ts";
import { fingerprintOf, readEnvelope } from "./cipher.ts";
import { contentFor } from "./content.ts";
import { hintedNames, HINTS } from "./hints.ts";
import { isSealedSecret, SealedManifest } from "./manifest.ts";
import { fieldOf, WHOLE_SECRET } from "./schema.ts";
import { ANNOTATION_PREFIX, explainMismatch, labelFor, scopeOf } from "./scope.ts";

export async function checkSealed(manifest: Manifest, { sealingKeys }: CheckContext): Promise<Remark[]> {
  if (!isSealedSecret(manifest)) return [];
  const object = new SealedManifest(manifest);
  return [
    ...checkCiphertexts(object),
    ...checkPlace(object),
    ...checkKeys(object),
    ...(sealingKeys.length > 0 ? checkCluster(object, sealingKeys) : []),
    ...(await checkTemplates(object)),
  ];
}

const asksToPatch = (manifest: Manifest): boolean =>
  manifest.text(["spec", "template", "metadata", "annotations", `${ANNOTATION_PREFIX}patch`]) === "true";

export const claimsOfSealed = (manifest: Manifest): Claim[] =>
  isSealedSecret(manifest) && !asksToPatch(manifest) ? [claimOfOwnName(manifest)] : [];

/** Without a hint, a ciphertext shows only this of its key: its block is as long as the modulus, and is less. */
function fits(key: KeyObject, ciphertext: string): boolean {
  const envelope = readEnvelope(ciphertext);
  const modulus = Buffer.from(key.export({ format: "jwk" }).n ?? "", "base64url");
  return "damage" in envelope || (envelope.block.length === modulus.length && envelope.block.compare(modulus) < 0);
}

function* checkCluster({ ciphertexts, hints }: SealedManifest, keys: readonly KeyObject[]): Generator<Remark> {
  const fingerprints = keys.map(fingerprintOf);
  const foreign = [...ciphertexts].find(([name, ciphertext]) => {
    const hint = hints.get(name);
    return hint ? !fingerprints.includes(hint.key) : !keys.some((key) => fits(key, ciphertext));
  })?.[0];
  if (foreign !== undefined) {
    const key = hints.get(foreign)?.key ?? "a key";
    const cure = "Seal it again. If that is an older key of this cluster, give its certificate too";
    yield error("certificate", fieldOf(foreign), `${foreign} was sealed for ${key}, which is not in --cert. ${cure}`);
  } else if (hints.size < ciphertexts.size) {
    const message =
      "only a private key can tell whom a value without a hint was sealed for. sealwright reseal adds hints";
    yield warning("certificate", ["spec"], message);
  }
}

function* checkCiphertexts(object: SealedManifest): Generator<Remark> {
  const hinted = hintedNames(object.annotations[HINTS]);
  for (const [key, ciphertext] of object.ciphertexts) {
    const path = fieldOf(key);
    const envelope = readEnvelope(ciphertext);
    const fault = key === WHOLE_SECRET ? undefined : keyFault(key);
    if (fault) yield error("invalid", path, fault);
    else if ("damage" in envelope) yield error("damaged-ciphertext", path, `${key}: ${envelope.damage}. Seal it again`);
    else if (hinted.includes(key) && !object.hints.has(key)) {
      const cure = "Unless another tool sealed it anew, it is damaged; sealwright reseal will tell";
      yield warning("damaged-ciphertext", path, `${key} is not the ciphertext that its hint was made for. ${cure}`);
    }
  }
}

function* checkPlace(object: SealedManifest): Generator<Remark> {
  const { label, hints, ciphertexts, spec } = object;
  for (const [key, hint] of hints) {
    if (hint.label !== label)
      yield error("out-of-scope", fieldOf(key), `${key}: ${explainMismatch(hint.label, label)}`);
  }

  // Without hints, the only trace of the place is what kubeseal left in the template.
  const trace = spec.template?.metadata;
  if (hints.size === ciphertexts.size || !trace?.name) return;
  const scope = scopeOf(trace.annotations);
  const traced = labelFor(scope, trace.namespace || (object.namespace ?? ""), trace.name);
  if (traced === label) return;
  // A file written by hand around --raw values often has its scope on the outside alone.
  const remark = scope === "strict" && object.scope !== "strict" ? warning : error;
  const advice = "If it has been sealed again since, correct spec.template.metadata";
  yield remark("out-of-scope", ["metadata"], `going by its template, ${explainMismatch(traced, label)} ${advice}`);
}

function* checkKeys({ spec, ciphertexts, manifest }: SealedManifest): Generator<Remark> {
  const { type, data } = spec.template ?? {};
  if (spec.data || !spec.encryptedData || asksToPatch(manifest)) return;
  const missing = missingKeys(type, new Map([...ciphertexts, ...Object.entries(data ?? {})]));
  const message = `type ${type ?? ""} needs ${missing.join(" and ")}`;
  if (missing.length > 0) yield { ...error("invalid", ["spec", "template", "type"], message), lacking: true };
}

async function checkTemplates({ spec, ciphertexts }: SealedManifest): Promise<Remark[]> {
  const path = ["spec", "template", "data"];
  const faults = Object.entries(spec.template?.data ?? {}).flatMap(([name, source]) => {
    try {
      checkTemplate(source ?? "", { name, dialect: "sealed" });
      return [];
    } catch (failure) {
      return error("template", [...path, name], problemOf(failure).message);
    }
  });
  if (faults.length > 0 || spec.data || !spec.template?.data) return faults;

  // Made-up values show which keys are read. A failure on them says nothing about the real ones.
  const madeUp = new Map([...ciphertexts.keys()].map((key) => [key, Buffer.from("value")]));
  const absent = (await contentFor(spec, madeUp).catch(() => undefined))?.missingKeys ?? [];
  return absent.map((key) => ({
    ...warning("template", path, `a template reads "${key}", which is not sealed here, and gets "<no value>"`),
    lacking: true,
  }));
}
