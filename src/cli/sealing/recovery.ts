import { problemOf } from "../../converge/errors.ts";
import { contentFor } from "../../features/sealed/content.ts";
import type { SealedManifest } from "../../features/sealed/manifest.ts";
import { unseal, type Key } from "../../features/sealed/unseal.ts";
import { Problem } from "../../problem.ts";
import { readPrivateKeys } from "./backup.ts";
import type { SealedFile } from "./sealed-file.ts";
import type { OpeningFlags } from "./unwrapper.ts";

/** Decrypts a SealedSecret's values with keys from a backup. A failure points at the first value that did not open. */
export async function openValues(object: SealedManifest, keys: Key[], namespace: string | undefined, only?: string[]) {
  const spec = { ...object.spec, ...(only && object.specOf(only)) };
  try {
    return await unseal(object.metadata(namespace), spec, keys, { keysFrom: "backup" });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    throw object.manifest.error(error.field ?? [], error.message);
  }
}

export interface RecoveryFlags extends OpeningFlags {
  backup: string[];
  namespace?: string | undefined;
}

/** The Secrets that the operator would make of a file, without their owners. */
export async function recoverSecrets(file: SealedFile, { backup, namespace, ...flags }: RecoveryFlags) {
  const keys = await readPrivateKeys(backup, flags);
  return Promise.all(file.objects.map((object) => recoverSecret(object, keys, namespace)));
}

async function recoverSecret(object: SealedManifest, keys: Key[], namespace: string | undefined) {
  const { values } = await openValues(object, keys, namespace);
  const { content } = await contentFor(object.spec, values).catch((error: unknown) => {
    throw object.manifest.error(["spec", "template", "data"], problemOf(error).message);
  });
  const { labels, annotations, type, immutable } = content;
  const present = Object.entries({ labels, annotations }).filter(([, fields]) => Object.keys(fields ?? {}).length > 0);
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: object.name, namespace: object.namespace ?? namespace, ...Object.fromEntries(present) },
    type,
    immutable,
    data: Object.fromEntries([...content.data].map(([key, value]) => [key, value.toString("base64")])),
  };
}
