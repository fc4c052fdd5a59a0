import { setTimeout as sleep } from "node:timers/promises";
import { CERTIFICATE_CONFIG_MAP } from "../../converge/guard.ts";
import { messageOf } from "../../formats/text.ts";
import type { Client } from "../../kube/client.ts";
import { hasStatus } from "../../kube/errors.ts";
import { CONFIG_MAPS, SERVICES, type DataObject, type KubeObject } from "../../kube/objects.ts";
import { openCluster } from "../connection.ts";
import type { OperatorFlags } from "./flags.ts";
import type { Answer } from "./http.ts";

/** What Sealed Secrets' plain manifests and its chart call the Service. */
const USUAL_NAMES = ["sealed-secrets-controller", "sealed-secrets"];

const LOOKUP_TIMEOUT_MS = 5000;
const WORK_TIMEOUT_MS = 60_000;
const THROTTLED_FOR_MS = 60_000;

interface Service extends KubeObject {
  spec: { ports?: { name?: string; port: number }[] };
}

/**
 * The way to the operator. It looks only in the configured namespace: a Service or a ConfigMap elsewhere could be a
 * tenant's, who would then be able to read what is sealed.
 */
export class OperatorLink {
  #client: Promise<Client> | undefined;
  #proxyPath: Promise<string> | undefined;

  constructor(private readonly flags: OperatorFlags) {}

  /** The certificate from the ConfigMap, which needs no way through to the operator, or else from the operator. */
  async certificate(): Promise<Buffer> {
    try {
      const { controllerUrl, controllerName } = this.flags;
      const published = controllerUrl || !isUsual(controllerName) ? undefined : await this.publishedCertificate();
      return published ?? (await this.servedCertificate());
    } catch (error) {
      const advice = "To seal without the cluster, pass its certificate with --cert FILE.";
      throw new Error(`cannot get the sealing certificate: ${messageOf(error).replace(/\.$/, "")}. ${advice}`);
    }
  }

  async publishedCertificate(): Promise<Buffer | undefined> {
    const place = { namespace: this.flags.controllerNamespace, name: CERTIFICATE_CONFIG_MAP };
    const configMap = await this.#lookUp((client) => client.get<DataObject>(CONFIG_MAPS, place)).catch(
      (error: unknown) => {
        if (hasStatus(error, 403)) return undefined;
        throw error;
      },
    );
    const pem = configMap?.data?.["cert.pem"];
    return pem ? Buffer.from(pem) : undefined;
  }

  async servedCertificate(): Promise<Buffer> {
    const answer = await this.#send("/v1/cert.pem", LOOKUP_TIMEOUT_MS);
    if (answer.status !== 200) throw this.refusal(answer);
    return answer.body;
  }

  /** Posts a SealedSecret, and waits its turn while the operator's rate limit turns it away. */
  async post(route: "verify" | "rotate", object: object): Promise<Answer> {
    const deadline = Date.now() + THROTTLED_FOR_MS;
    for (;;) {
      const answer = await this.#send(`/v1/${route}`, WORK_TIMEOUT_MS, JSON.stringify(object));
      if (answer.status !== 429 || Date.now() > deadline) return answer;
      await sleep(250);
    }
  }

  /** The error for an answer that was not expected. */
  refusal({ status }: Answer): Error {
    const { controllerNamespace: namespace, controllerUrl } = this.flags;
    if (controllerUrl) return new Error(`the operator at --controller-url answered ${status}`);
    if (status === 403) return new Error(`you lack the right to use services/proxy in namespace "${namespace}"`);
    // A Service with no endpoints at all gives 404.
    if (status < 500 && status !== 404) return new Error(`the operator in namespace "${namespace}" answered ${status}`);
    return new Error(
      `the API server got no good answer from the operator in namespace "${namespace}" (${status}). Check that its ` +
        "Pods are ready; if a firewall is in the way, use kubectl port-forward and --controller-url",
    );
  }

  async #send(path: string, usualTimeoutMs: number, body?: string): Promise<Answer> {
    const { controllerUrl, requestTimeout } = this.flags;
    const timeoutMs = requestTimeout || usualTimeoutMs;
    if (controllerUrl)
      return (await import("./http.ts")).callUrl(controllerUrl.replace(/\/$/, "") + path, timeoutMs, body);
    const proxy = await (this.#proxyPath ??= this.#findService());
    const method = body === undefined ? "GET" : "POST";
    return (await this.#connect()).request({ method, path: proxy + path, body, timeoutMs });
  }

  async #findService(): Promise<string> {
    const { controllerNamespace: namespace, controllerName } = this.flags;
    const names = [
      ...new Set([...(controllerName ? [controllerName] : []), ...(isUsual(controllerName) ? USUAL_NAMES : [])]),
    ];
    let forbidden: Error | undefined;
    for (const name of names) {
      // The right to read a Service is usually given for one name alone.
      const service = await this.#lookUp((client) => client.get<Service>(SERVICES, { namespace, name })).catch(
        (error: unknown) => {
          if (!hasStatus(error, 403)) throw error;
          forbidden ??= error;
        },
      );
      const port = service?.spec.ports?.[0];
      if (port) return `/api/v1/namespaces/${namespace}/services/http:${name}:${port.name ?? ""}/proxy`;
    }
    const missing = forbidden?.message ?? `namespace "${namespace}" has no Service named ${names.join(" or ")}.`;
    throw new Error(`${missing} Say where the operator is with --controller-namespace and --controller-name`);
  }

  #connect(): Promise<Client> {
    return (this.#client ??= openCluster(this.flags));
  }

  /** Covers connecting too, but not a login plugin, which may be waiting for the user. */
  async #lookUp<T>(call: (client: Client) => Promise<T>): Promise<T> {
    const client = await this.#connect();
    await client.transport.identity();
    const timeoutMs = this.flags.requestTimeout || LOOKUP_TIMEOUT_MS;
    const late = async (): Promise<never> => {
      await sleep(timeoutMs, undefined, { ref: false });
      throw new Error(
        `no reply from the API server at ${client.transport.credentials.server.host} in ${timeoutMs / 1000} s`,
      );
    };
    return Promise.race([call(client), late()]);
  }
}

const isUsual = (name: string | undefined): boolean => !name || USUAL_NAMES.includes(name);
