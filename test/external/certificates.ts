import "reflect-metadata";
import { KeyObject, webcrypto } from "node:crypto";
import {
  BasicConstraintsExtension,
  ExtendedKeyUsage,
  ExtendedKeyUsageExtension,
  SubjectAlternativeNameExtension,
  X509CertificateGenerator,
} from "@peculiar/x509";

/** A certificate and its key in PEM, for a client or for a server on loopback. */
export async function selfSigned(name: string) {
  const signingAlgorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(signingAlgorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: `CN=${name}`,
    notBefore: new Date(Date.now() - 60_000),
    keys,
    signingAlgorithm,
    extensions: [
      new ExtendedKeyUsageExtension([ExtendedKeyUsage.clientAuth, ExtendedKeyUsage.serverAuth]),
      new SubjectAlternativeNameExtension([
        { type: "ip", value: "127.0.0.1" },
        { type: "dns", value: name },
      ]),
    ],
  });
  return {
    cert: certificate.toString("pem"),
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }),
  };
}

/** A server's certificate for loopback, and the CA that issued it, which has a root above it. */
export async function issuedByIntermediate() {
  const signingAlgorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const [root, middle, leaf] = await Promise.all(
    [1, 2, 3].map(() => webcrypto.subtle.generateKey(signingAlgorithm, true, ["sign", "verify"])),
  );
  const issue = async (subject, { publicKey }, issuer, { privateKey: signingKey }, extension) => {
    const validity = { notBefore: new Date(Date.now() - 60_000), notAfter: new Date(Date.now() + 3600_000) };
    const fields = { subject, issuer, publicKey, signingKey, signingAlgorithm, extensions: [extension], ...validity };
    return (await X509CertificateGenerator.create(fields)).toString("pem");
  };
  const loopback = new SubjectAlternativeNameExtension([{ type: "ip", value: "127.0.0.1" }]);
  return {
    intermediate: await issue("CN=middle", middle, "CN=root", root, new BasicConstraintsExtension(true)),
    cert: await issue("CN=leaf", leaf, "CN=middle", middle, loopback),
    key: KeyObject.from(leaf.privateKey).export({ type: "pkcs8", format: "pem" }),
  };
}
