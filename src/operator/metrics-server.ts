// The listener for /metrics, optionally over TLS and only for callers whom the API server vouches for.
import { KeyObject, webcrypto } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { Server } from "node:http";
import { Server as TlsServer } from "node:https";
import { join } from "node:path";
import { createSecureContext } from "node:tls";
import type { Registry } from "prom-client";
import { problemOf } from "../converge/errors.ts";
import type { HttpReply } from "../converge/runtime.ts";
import { messageOf } from "../formats/text.ts";
import type { Client } from "../kube/client.ts";
import type { Log } from "../kube/log.ts";
import type { KubeObject } from "../kube/objects.ts";
import type { Options } from "./flags.ts";
import { listen, type Certificate, type Handler } from "./http.ts";

const PATH = "/metrics";
const RELOAD_MS = 5000;
const TEN_YEARS_MS = 3650 * 86_400_000;

/** @param client must be allowed to send a POST on a standby too. */
export async function serveMetrics(registry: Registry, client: Client, options: Options, log: Log): Promise<Server> {
  const { listenMetricsAddr, metricsSecure, metricsAuth, metricsCertDir } = options;
  if (metricsAuth && !metricsSecure)
    throw new Error("--metrics-auth needs --metrics-secure, or callers' tokens would be sent in the clear.");
  const scrape: Handler = async ({ authorization }) => {
    const refusal = metricsAuth ? await refuse(client, authorization, log) : undefined;
    return refusal ?? { status: 200, contentType: registry.contentType, body: await registry.metrics() };
  };
  const certificate = metricsSecure ? await (metricsCertDir ? readCertificate(options) : selfSigned()) : undefined;
  const server = await listen(listenMetricsAddr, new Map([[`GET ${PATH}`, scrape]]), options, log, certificate);
  if (server instanceof TlsServer && metricsCertDir) followRenewals(server, options, log);
  return server;
}

async function readCertificate({ metricsCertDir, metricsCertName, metricsKeyName }: Options): Promise<Certificate> {
  try {
    const read = (name: string) => readFile(join(metricsCertDir, name), "utf8");
    const certificate = { cert: await read(metricsCertName), key: await read(metricsKeyName) };
    createSecureContext(certificate);
    return certificate;
  } catch (error) {
    const { code = "unknown error" } = error as NodeJS.ErrnoException;
    throw new Error(
      `${metricsCertDir} must hold a certificate in ${metricsCertName} and its key in ${metricsKeyName}, as PEM (${code}). Mount them there, or drop --metrics-cert-dir.`,
      { cause: error },
    );
  }
}

/** While the files are unusable, the last good certificate is served. */
function followRenewals(server: Pick<TlsServer, "setSecureContext">, options: Options, log: Log): void {
  let complaint: string | undefined;
  const reload = async () => {
    try {
      server.setSecureContext(await readCertificate(options));
      complaint = undefined;
    } catch (error) {
      if (complaint !== messageOf(error)) log.warn({}, messageOf(error));
      complaint = messageOf(error);
    }
  };
  setInterval(() => void reload(), RELOAD_MS).unref();
}

async function selfSigned(): Promise<Certificate> {
  const { x509 } = await import("../template/pki/x509.ts");
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.createSelfSigned(
    { keys, signingAlgorithm: algorithm, name: "CN=sealwright", notAfter: new Date(Date.now() + TEN_YEARS_MS) },
    webcrypto,
  );
  const key = KeyObject.from(keys.privateKey).export({ format: "pem", type: "pkcs8" }).toString();
  return { cert: certificate.toString("pem"), key };
}

interface Review extends KubeObject {
  spec: object;
  status?: {
    authenticated?: boolean;
    user?: { username?: string; uid?: string; groups?: string[]; extra?: object };
    allowed?: boolean;
  };
}

/** The reply for a caller who may not `get` the path. When the API server cannot be asked, nobody may. */
async function refuse(client: Client, authorization = "", log: Log): Promise<HttpReply | undefined> {
  const ask = async (group: string, kind: string, spec: object) => {
    const resource = { group, version: "v1", kind, plural: `${kind.toLowerCase()}s`, namespaced: false };
    return (await client.create<Review>(resource, { metadata: { name: "" }, spec })).status;
  };
  try {
    const token = /^Bearer +(\S+)$/i.exec(authorization)?.[1];
    const caller = token ? await ask("authentication.k8s.io", "TokenReview", { token }) : undefined;
    if (!caller?.authenticated) return { status: 401, body: "send a Kubernetes token as a bearer token\n" };
    const { username, ...traits } = caller.user ?? {};
    const request = { ...traits, user: username, nonResourceAttributes: { verb: "get", path: PATH } };
    const verdict = await ask("authorization.k8s.io", "SubjectAccessReview", request);
    return verdict?.allowed ? undefined : { status: 403, body: `you need the right to get the URL ${PATH}\n` };
  } catch (error) {
    log.warn({}, `a caller of ${PATH} could not be checked: ${problemOf(error).message}`);
    return { status: 503, body: "the caller could not be checked\n" };
  }
}
