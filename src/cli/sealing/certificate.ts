import { createPublicKey, X509Certificate, type KeyObject } from "node:crypto";
import { fileURLToPath } from "node:url";
import { fingerprintOf } from "../../features/sealed/cipher.ts";
import { pastedPem } from "../../formats/pem.ts";
import { InputError } from "../../manifests/error.ts";
import { readBytes } from "../../manifests/files.ts";
import { Source } from "../../manifests/source.ts";
import { warn } from "../terminal.ts";
import type { CertificateFlags } from "./flags.ts";

export interface Certificate {
  pem: string;
  publicKey: KeyObject;
  fingerprint: string;
  /** In epoch milliseconds. A bare public key never expires. */
  notAfter: number;
}

const URL_TIMEOUT_MS = 10_000;

const isDer = (bytes: Buffer): boolean => bytes.toString("hex", 0, 2) === "3082";
const textOf = (name: string, bytes: Buffer): string => (isDer(bytes) ? "" : new Source(name, bytes).text);

/** The certificate of `--cert`, or else the cluster's, held to `--fingerprint`. */
export async function loadCertificate(flags: CertificateFlags): Promise<Certificate> {
  const { cert, fingerprint, requestTimeout } = flags;
  if (!cert) {
    const { OperatorLink } = await import("./operator-link.ts");
    return parseCertificate("the operator's certificate", await new OperatorLink(flags).certificate(), fingerprint);
  }
  if (!/^https?:/i.test(cert)) {
    return parseCertificate(cert, await readBytes(cert.startsWith("file:") ? fileURLToPath(cert) : cert), fingerprint);
  }
  const { callUrl, isLoopback } = await import("./http.ts");
  const { status, body } = await callUrl(cert, requestTimeout || URL_TIMEOUT_MS);
  const url = new URL(cert);
  const name = url.origin + url.pathname;
  if (status !== 200) throw new InputError(name, undefined, `the server answered ${status}`);
  const certificate = parseCertificate(name, body, fingerprint);
  if (url.protocol === "http:" && !isLoopback(url) && !fingerprint) {
    warn(`the certificate came over plain HTTP. Once you trust it, pin it: --fingerprint ${certificate.fingerprint}`);
  }
  return certificate;
}

/** The keys of several certificates. A file may hold more than one. */
export async function loadPublicKeys(certs: string[]): Promise<KeyObject[]> {
  const keys: KeyObject[] = [];
  for (const cert of certs) {
    if (/^(https?|file):/i.test(cert)) keys.push((await loadCertificate({ cert } as CertificateFlags)).publicKey);
    else {
      const bytes = await readBytes(cert);
      const blocks = pastedPem(textOf(cert, bytes), /^CERTIFICATE$/).map((pem) => Buffer.from(pem));
      for (const each of blocks.length > 1 ? blocks : [bytes])
        keys.push(parseCertificate(cert, each, undefined).publicKey);
    }
  }
  return keys;
}

/** As `loadCertificate`, for a certificate that is about to be used. */
export const loadSealingCertificate = async (flags: CertificateFlags): Promise<Certificate> =>
  unexpired(await loadCertificate(flags));

export function unexpired(certificate: Certificate): Certificate {
  if (Date.now() <= certificate.notAfter) return certificate;
  const day = new Date(certificate.notAfter).toISOString().slice(0, 10);
  throw new Error(`the certificate expired on ${day}. Get the current one with: sealwright seal --fetch-cert`);
}

export function parseCertificate(name: string, bytes: Buffer, pinned: string | undefined): Certificate {
  const refuse = (reason: string): InputError => new InputError(name, undefined, reason);
  const text = textOf(name, bytes);
  const [encoded] = isDer(bytes) ? [bytes] : [...pastedPem(text, /^CERTIFICATE$/), ...pastedPem(text, /PUBLIC KEY$/)];
  if (!encoded && text.includes("PRIVATE KEY")) throw refuse("this is a private key. Sealing takes its certificate");
  const read = encoded && decode(encoded);
  if (!read) throw refuse("there is no whole PEM certificate in it. Get one with: sealwright seal --fetch-cert");
  if (read.publicKey.asymmetricKeyType !== "rsa")
    throw refuse("its key is not RSA, so it is not a sealing certificate");

  const fingerprint = fingerprintOf(read.publicKey);
  if (pinned && ![fingerprint, fingerprint.replace("SHA256:", "")].includes(pinned.trim())) {
    throw refuse(
      `its key is ${fingerprint}, not the pinned ${pinned}. Check whether the key was renewed, or this is another cluster`,
    );
  }
  return { ...read, fingerprint };
}

function decode(encoded: string | Buffer): Omit<Certificate, "fingerprint"> | undefined {
  try {
    if (typeof encoded === "string" && encoded.includes("PUBLIC KEY-")) {
      return { pem: encoded, publicKey: createPublicKey(encoded), notAfter: Infinity };
    }
    const certificate = new X509Certificate(encoded);
    return { pem: certificate.toString(), publicKey: certificate.publicKey, notAfter: Date.parse(certificate.validTo) };
  } catch {
    return undefined;
  }
}
