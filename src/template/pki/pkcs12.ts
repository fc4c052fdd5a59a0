// Writes PKCS#12 (RFC 7292) as OpenSSL 3 does by default: PBES2 with AES-256-CBC, and an HMAC-SHA-256.
import { createCipheriv, createHash, createHmac, pbkdf2, randomBytes } from "node:crypto";
import { promisify } from "node:util";
import forge from "node-forge";
import { fromBuffer, toBuffer } from "../go/runes.ts";
import type { Certificate } from "./certificates.ts";

type Node = forge.asn1.Asn1;
const { asn1 } = forge;
const { Class, Type } = asn1;

const iterations = 2048;
const oids = {
  data: "1.2.840.113549.1.7.1",
  encryptedData: "1.2.840.113549.1.7.6",
  pbes2: "1.2.840.113549.1.5.13",
  pbkdf2: "1.2.840.113549.1.5.12",
  hmacSha256: "1.2.840.113549.2.9",
  aes256Cbc: "2.16.840.1.101.3.4.1.42",
  sha256: "2.16.840.1.101.3.4.2.1",
  shroudedKeyBag: "1.2.840.113549.1.12.10.1.2",
  certBag: "1.2.840.113549.1.12.10.1.3",
  x509: "1.2.840.113549.1.9.22.1",
  friendlyName: "1.2.840.113549.1.9.20",
  localKeyId: "1.2.840.113549.1.9.21",
  javaTrustedUsage: "2.16.840.1.113894.746875.1.1",
  anyUsage: "2.5.29.37.0",
};

const primitive = (type: forge.asn1.Type, bytes: string) => asn1.create(Class.UNIVERSAL, type, false, bytes);
const sequence = (...items: Node[]) => asn1.create(Class.UNIVERSAL, Type.SEQUENCE, true, items);
const set = (...items: Node[]) => asn1.create(Class.UNIVERSAL, Type.SET, true, items);
const tagged = (content: Node[] | string) =>
  asn1.create(Class.CONTEXT_SPECIFIC, Type.NONE, Array.isArray(content), content);
const oid = (name: keyof typeof oids) => primitive(Type.OID, asn1.oidToDer(oids[name]).getBytes());
const integer = (value: number) => primitive(Type.INTEGER, asn1.integerToDer(value).getBytes());
const octets = (bytes: Buffer) => primitive(Type.OCTETSTRING, fromBuffer(bytes));
const der = (node: Node) => toBuffer(asn1.toDer(node).getBytes());
const typed = (type: keyof typeof oids, content: Node, ...rest: Node[]) =>
  sequence(oid(type), tagged([content]), ...rest);
const attribute = (name: keyof typeof oids, value: Node) => sequence(oid(name), set(value));
const certBag = ({ der }: Certificate, ...attributes: Node[]) =>
  typed("certBag", typed("x509", octets(der)), ...(attributes.length > 0 ? [set(...attributes)] : []));

async function encrypt(plaintext: Buffer, password: Buffer): Promise<{ algorithm: Node; bytes: Buffer }> {
  const [salt, iv] = [randomBytes(16), randomBytes(16)];
  const cipher = createCipheriv("aes-256-cbc", await promisify(pbkdf2)(password, salt, iterations, 32, "sha256"), iv);
  const hash = sequence(oid("hmacSha256"), primitive(Type.NULL, ""));
  const derivation = sequence(oid("pbkdf2"), sequence(octets(salt), integer(iterations), hash));
  return {
    algorithm: sequence(oid("pbes2"), sequence(derivation, sequence(oid("aes256Cbc"), octets(iv)))),
    bytes: Buffer.concat([cipher.update(plaintext), cipher.final()]),
  };
}

async function archive(certBags: Node[], keyBags: Node[], password: Buffer): Promise<Buffer> {
  const { algorithm, bytes } = await encrypt(der(sequence(...certBags)), password);
  const certificates = sequence(integer(0), sequence(oid("data"), algorithm, tagged(fromBuffer(bytes))));
  const keys = keyBags.map((bag) => typed("data", octets(der(sequence(bag)))));
  const content = der(sequence(typed("encryptedData", certificates), ...keys));
  const salt = randomBytes(16);
  const saltBuffer = forge.util.createBuffer(fromBuffer(salt));
  const macKey = forge.pkcs12.generateKey(password.toString(), saltBuffer, 3, iterations, 32, forge.md.sha256.create());
  const mac = createHmac("sha256", toBuffer(macKey.getBytes())).update(content).digest();
  const digest = sequence(sequence(oid("sha256"), primitive(Type.NULL, "")), octets(mac));
  return der(sequence(integer(3), typed("data", octets(content)), sequence(digest, octets(salt), integer(iterations))));
}

/** The first certificate is the key's own. */
export async function writeKeyStore(certificates: Certificate[], pkcs8: Buffer, password: Buffer): Promise<Buffer> {
  const fingerprint = createHash("sha1")
    .update(certificates[0]?.der ?? "")
    .digest();
  const link = attribute("localKeyId", octets(fingerprint));
  const { algorithm, bytes } = await encrypt(pkcs8, password);
  const certBags = certificates.map((certificate, index) => certBag(certificate, ...(index === 0 ? [link] : [])));
  return archive(certBags, [typed("shroudedKeyBag", sequence(algorithm, octets(bytes)), set(link))], password);
}

/** Java ignores a certificate that is not marked as trusted. */
export function writeTrustStore(certificates: Certificate[], password: Buffer): Promise<Buffer> {
  const trusted = attribute("javaTrustedUsage", oid("anyUsage"));
  const bags = certificates.map((certificate) =>
    certBag(certificate, trusted, attribute("friendlyName", primitive(Type.BMPSTRING, certificate.subject))),
  );
  return archive(bags, [], password);
}
