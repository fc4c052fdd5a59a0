import { KeyObject, randomBytes, webcrypto } from "node:crypto";
import { x509 } from "../../template/pki/x509.ts";
import { SEALING_KEY_LABEL } from "../../converge/guard.ts";
import type { DataObject, ObjectMeta } from "../../kube/objects.ts";

const { BasicConstraintsExtension, KeyUsageFlags, KeyUsagesExtension, X509CertificateGenerator } = x509;

export interface KeyRequest {
  bits: number;
  validForMs: number;
  commonName?: string;
  notBefore?: number;
}

/** A fresh RSA key in PKCS#1 with a self-signed certificate, both as PEM. */
export async function generateKey({ bits, validForMs, commonName, notBefore = Date.now() }: KeyRequest) {
  const algorithm = {
    name: "RSASSA-PKCS1-v1_5",
    hash: "SHA-256",
    modulusLength: bits,
    publicExponent: new Uint8Array([1, 0, 1]),
  };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned(
    {
      keys,
      signingAlgorithm: algorithm,
      serialNumber: `01${randomBytes(15).toString("hex")}`,
      name: [{ CN: [commonName?.length ? commonName : "sealwright"] }],
      notBefore: new Date(notBefore),
      notAfter: new Date(notBefore + validForMs),
      extensions: [
        new BasicConstraintsExtension(true, undefined, true),
        new KeyUsagesExtension(KeyUsageFlags.keyEncipherment, true),
      ],
    },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ format: "pem", type: "pkcs1" }).toString();
  return { key, certificate: `${certificate.toString("pem")}\n` };
}

/** A new key's Secret. The API server completes its name. */
export async function newKeySecret(
  request: KeyRequest,
  prefix: string,
  metadata: Omit<ObjectMeta, "name">,
): Promise<DataObject> {
  const { key, certificate } = await generateKey(request);
  const named = {
    ...metadata,
    name: "",
    generateName: prefix,
    labels: { ...metadata.labels, [SEALING_KEY_LABEL]: "active" },
  };
  return {
    apiVersion: "v1",
    kind: "Secret",
    metadata: named,
    type: "kubernetes.io/tls",
    data: { "tls.key": Buffer.from(key).toString("base64"), "tls.crt": Buffer.from(certificate).toString("base64") },
  };
}
