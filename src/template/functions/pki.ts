// External Secrets' functions for PEM, PKCS#12 and JWK.
import { createPrivateKey, createPublicKey, subtle, type JsonWebKey } from "node:crypto";
import { onThread } from "../../budget/threads.ts";
import { readPem, writePem } from "../../formats/pem.ts";
import { Fault } from "../error.ts";
import { encode, fromBuffer, toBuffer } from "../go/runes.ts";
import { orElse } from "../limits.ts";
import { firstBlock, pkcs8Of, privateKeyOf } from "../pki/keys.ts";
import { strings } from "../values.ts";
import { inWorker } from "../worker-client.ts";
import { fn, lazily, string, type Functions } from "./signature.ts";

const loadX509 = () => import("../pki/certificates.ts");
const loadWriter = async () => ({ ...(await loadX509()), ...(await import("../pki/pkcs12.ts")) });
type X509 = Awaited<ReturnType<typeof loadX509>>;
type Writer = Awaited<ReturnType<typeof loadWriter>>;
const withX509 = lazily(loadX509);
const withWriter = lazily(loadWriter);

const certificatesPem = (list: { der: Buffer }[]) =>
  list.map(({ der }) => writePem({ type: "CERTIFICATE", der })).join("");

function filterPem(type: string, text: string): string {
  const blocks = readPem(text);
  const wanted = blocks.filter((block) => block.type.toLowerCase() === type.toLowerCase());
  const endsInBlock = blocks.length > 0 && /-----[ \t\r]*\n?$/.test(text);
  if (wanted.length === 0 && text && !endsInBlock) throw new Fault("found no such block, and text that is not PEM");
  return wanted.map(writePem).join("");
}

async function readArchive(password: string, archive: string) {
  const { keys, certificates } = await inWorker("readPkcs12", { archive, password });
  const [key] = keys;
  if (key === undefined || keys.length > 1) throw new Fault(`the archive must hold one key, and holds ${keys.length}`);
  if (certificates.length === 0) throw new Fault("the archive holds no certificate");
  return { key: toBuffer(key), certificates: certificates.map((der) => ({ der: toBuffer(der) })) };
}

async function archiveKey(password: string, archive: string): Promise<string> {
  return writePem({ type: "PRIVATE KEY", der: pkcs8Of(privateKeyOf((await readArchive(password, archive)).key)) });
}

async function archiveCertificates(x509: X509, password: string, archive: string): Promise<string> {
  const certificates = x509.parseCertificates((await readArchive(password, archive)).certificates);
  return certificatesPem(orElse(() => x509.orderChain(certificates), certificates));
}

const keyStore =
  (wholeChain: boolean) =>
  async (writer: Writer, chain: string, key: string, password = "") => {
    const blocks = [firstBlock(chain), ...(wholeChain ? readPem(chain).slice(1) : [])];
    const pkcs8 = pkcs8Of(privateKeyOf(firstBlock(key).der));
    return (await writer.writeKeyStore(writer.parseCertificates(blocks), pkcs8, toBuffer(password))).toString("base64");
  };

async function trustStore(writer: Writer, bundle: string, password = ""): Promise<string> {
  const blocks = bundle ? [firstBlock(bundle), ...readPem(bundle).slice(1)] : [];
  return (await writer.writeTrustStore(writer.parseCertificates(blocks), toBuffer(password))).toString("base64");
}

function fromJwk(text: string, half: "public" | "private"): string {
  try {
    const input = { key: JSON.parse(text) as JsonWebKey, format: "jwk" } as const;
    if (half === "private") return writePem({ type: "PRIVATE KEY", der: pkcs8Of(createPrivateKey(input)) });
    return writePem({ type: "PUBLIC KEY", der: createPublicKey(input).export({ type: "spki", format: "der" }) });
  } catch {
    throw new Fault(`the text is not a JSON Web Key with a ${half} key`);
  }
}

async function oaepDecrypt(hashName: string, ciphertext: string, pem: string): Promise<string> {
  const pkcs8 = pkcs8Of(privateKeyOf(firstBlock(pem).der));
  const algorithm = {
    name: "RSA-OAEP",
    hash: hashName === "SHA1" ? "SHA-1" : hashName === "SHA512" ? "SHA-512" : "SHA-256",
  };
  try {
    const key = await subtle.importKey("pkcs8", pkcs8, algorithm, false, ["decrypt"]);
    return fromBuffer(Buffer.from(await onThread(() => subtle.decrypt(algorithm, key, toBuffer(ciphertext)))));
  } catch {
    throw new Fault("the input was not encrypted for this RSA key with this hash");
  }
}

export const pkiFunctions: Functions = {
  filterPEM: fn([string, string], filterPem),
  filterCertChain: withX509([string, string], (x509, part, text) =>
    certificatesPem(x509.partOfChain(part, x509.parseCertificates(readPem(text)))),
  ),
  certSANs: withX509([string], (x509, text) =>
    strings(x509.parseCertificates([firstBlock(text)]).flatMap(({ alternativeNames }) => alternativeNames.map(encode))),
  ),
  pkcs12key: fn([string], (archive) => archiveKey("", archive)),
  pkcs12keyPass: fn([string, string], archiveKey),
  pkcs12cert: withX509([string], (x509, archive) => archiveCertificates(x509, "", archive)),
  pkcs12certPass: withX509([string, string], archiveCertificates),
  pemToPkcs12: withWriter([string, string], keyStore(false)),
  pemToPkcs12Pass: withWriter([string, string, string], keyStore(false)),
  fullPemToPkcs12: withWriter([string, string], keyStore(true)),
  fullPemToPkcs12Pass: withWriter([string, string, string], keyStore(true)),
  pemTruststoreToPKCS12: withWriter([string], trustStore),
  pemTruststoreToPKCS12Pass: withWriter([string, string], trustStore),
  jwkPublicKeyPem: fn([string], (text) => fromJwk(text, "public")),
  jwkPrivateKeyPem: fn([string], (text) => fromJwk(text, "private")),
  rsaDecrypt: fn([string, string, string, string], (scheme, hash, input, key) => {
    if (scheme === "None") return input;
    if (scheme !== "RSA-OAEP") throw new Fault('the scheme must be "RSA-OAEP" or "None"');
    return oaepDecrypt(hash, input, key);
  }),
};
