import { problemOf } from "../../converge/problem.ts";
import { missingKeys } from "../../converge/target.ts";
import { unpack } from "../../features/encrypted/cipher.ts";
import { CONFIGS, ENCRYPTED_SECRETS, readProviders } from "../../features/encrypted/schema.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { keyFault } from "../../manifests/secret.ts";
import { error, type Remark } from "./finding.ts";

export function* checkEncrypted(manifest: Manifest): Generator<Remark> {
  if (!manifest.text(["apiVersion"])?.startsWith(`${CONFIGS.group}/`)) return;
  if (manifest.kind === CONFIGS.kind) yield* checkConfig(manifest);
  if (manifest.kind !== ENCRYPTED_SECRETS.kind) return;
  if (manifest.node(["spec"])) {
    yield error("invalid", ["spec"], "an EncryptedSecret has no spec. Move its fields to the top level");
    return;
  }
  if (!manifest.text(["encryptionConfigRef", "name"]))
    yield error("invalid", ["encryptionConfigRef"], `encryptionConfigRef.name is missing. Name a ${CONFIGS.kind}`);

  const data = manifest.texts(["data"]);
  for (const [key, text] of data) {
    const fault = keyFault(key);
    const damage = damageIn(text);
    if (fault) yield error("invalid", ["data", key], fault);
    else if (damage) yield error("damaged-ciphertext", ["data", key], `${key}: ${damage}. Encrypt it again`);
  }
  const type = manifest.text(["type"]);
  const missing = missingKeys(type, data);
  if (missing.length > 0) yield error("invalid", ["type"], `type ${type ?? ""} needs ${missing.join(" and ")}`);
}

function damageIn(text: string): string | undefined {
  const base64 = text.replace(/[\r\n]/g, "");
  if (base64.length % 4 !== 0 || !/^[A-Za-z\d+/]*={0,2}$/.test(base64)) return "it is not base64";
  const envelope = unpack(Buffer.from(base64, "base64"));
  return typeof envelope === "string" ? envelope : undefined;
}

function* checkConfig(manifest: Manifest): Generator<Remark> {
  const name = manifest.text(["metadata", "name"]) ?? "";
  try {
    readProviders({ metadata: { name }, providers: manifest.value.providers });
  } catch (failure) {
    yield error("invalid", ["providers"], problemOf(failure).message);
  }
}
