// The CAs that are trusted when a store or a kubeconfig names none.
import { readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import tls from "node:tls";

/** Where Debian, Red Hat, SUSE and Alpine keep their bundles. */
const BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/ca-bundle.pem",
  "/etc/ssl/cert.pem",
];
const FOLDERS = ["/etc/ssl/certs", "/etc/pki/tls/certs"];

/** As in Go, a path that cannot be read adds nothing. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const certificatesIn = (file: string): string[] =>
  orNone(() => readFileSync(file, "latin1").match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []);

/** Node's own roots, and those that Go would find. Naming any CA to Node turns `NODE_EXTRA_CA_CERTS` off, so it is read too. */
export function readSystemCas(env: NodeJS.ProcessEnv, extraFile?: string): string[] {
  const folders = env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : FOLDERS;
  const files = [
    ...(env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : BUNDLES),
    ...folders.flatMap((folder) => orNone(() => readdirSync(folder).map((name) => join(folder, name)))),
    ...[env.NODE_EXTRA_CA_CERTS, extraFile].flatMap((file) => file || []),
  ];
  const all = [...tls.rootCertificates, ...files.flatMap(certificatesIn)];
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ""), pem])).values()];
}
