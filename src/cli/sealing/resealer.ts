import { HINTS } from "../../features/sealed/hints.ts";
import type { SealedManifest } from "../../features/sealed/manifest.ts";
import { WHOLE_SECRET } from "../../features/sealed/schema.ts";
import { scopeAnnotations } from "../../features/sealed/scope.ts";
import { labelOf, type Key } from "../../features/sealed/unseal.ts";
import type { Patch } from "../../manifests/edit.ts";
import { parseCertificate, unexpired, type Certificate } from "./certificate.ts";
import type { CertificateFlags } from "./flags.ts";
import { OperatorLink } from "./operator-link.ts";
import { openValues } from "./recovery.ts";
import { patchFor, type SealedFile } from "./sealed-file.ts";
import { sealValues, withHints, type Sealed } from "./sealer.ts";

/** Seals values again for one certificate, under the label that they have. */
export interface Resealer {
  certificate: Certificate;
  reseal(object: SealedManifest, keys: string[]): Promise<Sealed>;
}

/** What the operator takes in one request. */
const BATCH = { values: 256, bytes: 2 ** 20 };

export function offlineResealer(privateKeys: Key[], certificate: Certificate, namespace: string | undefined): Resealer {
  return {
    certificate,
    async reseal(object, keys) {
      const { values } = await openValues(object, privateKeys, namespace, keys);
      return sealValues(values, labelOf(object.metadata(namespace)), certificate);
    },
  };
}

export async function operatorResealer(flags: CertificateFlags): Promise<Resealer> {
  const link = new OperatorLink(flags);
  const current = async () =>
    parseCertificate("the operator's certificate", await link.servedCertificate(), flags.fingerprint);
  const certificate = unexpired(await current());
  return {
    certificate,
    async reseal(object, keys) {
      const ciphertexts = new Map<string, string>();
      for (const reply of await submit(link, "rotate", object, keys, flags.namespace)) {
        const { spec } = JSON.parse(reply.toString()) as {
          spec: { data?: string; encryptedData?: Record<string, string> };
        };
        const entries = spec.data ? [[WHOLE_SECRET, spec.data] as const] : Object.entries(spec.encryptedData ?? {});
        for (const [key, text] of entries) ciphertexts.set(key, text);
      }
      if (ciphertexts.size !== keys.length || !keys.every((key) => ciphertexts.get(key))) {
        throw object.refuse("the operator's reply does not hold the values that were sent");
      }
      // The reply does not name its key, so the hints are true only if the key stayed the same throughout.
      if ((await current()).fingerprint !== certificate.fingerprint)
        throw new Error("the key was renewed just now. Run this again");
      return withHints(ciphertexts, labelOf(object.metadata(flags.namespace)), certificate);
    },
  };
}

/** Asks the operator whether every value opens. */
export async function validate(file: SealedFile, flags: CertificateFlags): Promise<void> {
  const link = new OperatorLink(flags);
  for (const object of file.objects)
    await submit(link, "verify", object, [...object.ciphertexts.keys()], flags.namespace);
}

/** Sends values with their place and nothing else, and resolves to the replies. */
async function submit(
  link: OperatorLink,
  route: "verify" | "rotate",
  object: SealedManifest,
  keys: string[],
  fallback?: string,
) {
  const annotations = { ...scopeAnnotations(object.scope), [HINTS]: object.annotations[HINTS] };
  const metadata = { ...object.metadata(fallback), annotations };
  const replies: Buffer[] = [];
  for (const batch of batches(object, keys)) {
    const answer = await link.post(route, {
      apiVersion: "bitnami.com/v1alpha1",
      kind: "SealedSecret",
      metadata,
      spec: object.specOf(batch),
    });
    if (answer.status === 409) {
      const advice = "It is damaged, was moved, or is for another cluster's key; sealwright check may say which";
      throw object.refuse(`unable to decrypt sealed secret: ${object.name}. ${advice}`);
    }
    if (answer.status !== 200) throw link.refusal(answer);
    replies.push(answer.body);
  }
  return replies;
}

function* batches({ ciphertexts }: SealedManifest, keys: string[]): Generator<string[]> {
  let [batch, bytes]: [string[], number] = [[], 0];
  for (const key of keys) {
    const size = ciphertexts.get(key)?.length ?? 0;
    if (batch.length === BATCH.values || (batch.length > 0 && bytes + size > BATCH.bytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    batch.push(key);
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

/** The file with its values sealed again, and how many those were. Unless `all`, hints show which are done already. */
export async function resealFile(file: SealedFile, resealer: Resealer, all: boolean) {
  const patches = new Map<SealedManifest, Patch>();
  let values = 0;
  for (const object of file.objects) {
    const isCurrent = (key: string): boolean => {
      const hint = object.hints.get(key);
      return hint?.key === resealer.certificate.fingerprint && hint.label === object.label;
    };
    const keys = [...object.ciphertexts.keys()].filter((key) => all || !isCurrent(key));
    if (keys.length > 0) patches.set(object, patchFor(object, await resealer.reseal(object, keys)));
    values += keys.length;
  }
  return { bytes: file.edited(patches), values };
}
