import { createPrivateKey, X509Certificate, type KeyObject } from "node:crypto";
import { pastedPem } from "../../formats/pem.ts";
import { Problem } from "../../problem.ts";
import { fromBuffer, toBuffer } from "../../template/go/runes.ts";
import { privateKeyOf } from "../../template/pki/keys.ts";
import { inWorker } from "../../template/worker-client.ts";

interface Bundle {
  leaf: X509Certificate;
  key: KeyObject | undefined;
}

interface Parts {
  certificates: X509Certificate[];
  key?: KeyObject | undefined;
}

function fromPem(bytes: Buffer): Parts {
  const [key] = pastedPem(bytes.toString(), /^(RSA |EC )?PRIVATE KEY$/);
  const certificates = pastedPem(bytes.toString(), /^CERTIFICATE$/).map((pem) => new X509Certificate(pem));
  return { certificates, key: key === undefined ? undefined : createPrivateKey(key) };
}

async function fromPkcs12(bytes: Buffer): Promise<Parts> {
  const { keys, certificates } = await inWorker("readPkcs12", { archive: fromBuffer(bytes), password: "" });
  return {
    certificates: certificates.map((der) => new X509Certificate(toBuffer(der))),
    key: keys.map((der) => privateKeyOf(toBuffer(der)))[0],
  };
}

/** With a key, the leaf is that key's certificate, wherever it stands in the chain. */
function withLeaf({ certificates, key }: Parts): Bundle | undefined {
  const leaf = certificates.find((each) => key && each.checkPrivateKey(key)) ?? certificates[0];
  return leaf && { leaf, key };
}

/** Reads PEM or DER. Nothing for any other bytes, since a parser's own words could quote the key. */
export function readPlainBundle(bytes: Buffer): Bundle | undefined {
  try {
    return withLeaf(bytes.includes("-----BEGIN ") ? fromPem(bytes) : { certificates: [new X509Certificate(bytes)] });
  } catch {
    return undefined;
  }
}

/**
 * Also reads PKCS#12.
 * @param what the bytes' place, to begin a message.
 */
export async function readBundle(bytes: Buffer, what: string): Promise<Bundle> {
  const unreadable = (error: unknown) => (error instanceof Problem ? Promise.reject(error) : undefined);
  const bundle = readPlainBundle(bytes) ?? (await fromPkcs12(bytes).then(withLeaf).catch(unreadable));
  if (bundle) return bundle;
  throw new Problem("InvalidValue", `${what} is not a certificate in PEM, in DER, or in PKCS#12 with no password.`);
}
