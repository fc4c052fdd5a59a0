import { x509 } from "./x509.ts";
import { Fault } from "../error.ts";
import { LimitFault } from "../limits.ts";

const {
  AuthorityKeyIdentifierExtension,
  SubjectAlternativeNameExtension,
  SubjectKeyIdentifierExtension,
  X509Certificate,
} = x509;

const mostCertificates = 500;

export interface Certificate {
  der: Buffer;
  keyId?: string;
  issuerKeyId?: string;
  subject: string;
  /** DNS names, then addresses, then e-mail addresses, then URIs. */
  alternativeNames: string[];
}

function parse(der: Buffer): Certificate {
  try {
    const certificate = new X509Certificate(new Uint8Array(der));
    const names = certificate.getExtension(SubjectAlternativeNameExtension)?.names.items ?? [];
    return {
      der,
      keyId: certificate.getExtension(SubjectKeyIdentifierExtension)?.keyId,
      issuerKeyId: certificate.getExtension(AuthorityKeyIdentifierExtension)?.keyId,
      subject: certificate.subject.split(", ").reverse().join(","),
      alternativeNames: ["dns", "ip", "email", "url"].flatMap((type) =>
        names.filter((name) => name.type === type).map((name) => name.value),
      ),
    };
  } catch {
    throw new Fault("a PEM block is not a certificate");
  }
}

export function parseCertificates(blocks: { der: Buffer }[]): Certificate[] {
  if (blocks.length > mostCertificates) throw new LimitFault(`went over the limit of ${mostCertificates} certificates`);
  return blocks.map(({ der }) => parse(der));
}

/** From the leaf to the root, linked by key identifiers. */
export function orderChain(certificates: Certificate[]): Certificate[] {
  const issuers = new Map(
    certificates.map((child) => [
      child,
      certificates.find((other) => other !== child && other.keyId === child.issuerKeyId),
    ]),
  );
  const issuing = new Set(issuers.values());
  const leaves = certificates.filter((certificate) => !issuing.has(certificate));
  if (leaves.length !== 1) throw new Fault(`a chain has one leaf certificate, and this has ${leaves.length}`);
  const chain: Certificate[] = [];
  for (let [link] = leaves; link; link = issuers.get(link)) {
    if (chain.push(link) > certificates.length) throw new Fault("the certificates issue each other in a circle");
  }
  return chain;
}

const isRoot = ({ keyId, issuerKeyId }: Certificate) => issuerKeyId === undefined || issuerKeyId === keyId;

export function partOfChain(part: string, certificates: Certificate[]): Certificate[] {
  const chain = orderChain(certificates);
  if (part === "leaf") return chain.slice(0, 1).filter((certificate) => !isRoot(certificate));
  if (part === "root") return chain.slice(-1).filter(isRoot);
  return part === "intermediate" ? chain.slice(1).filter((certificate) => !isRoot(certificate)) : [];
}
