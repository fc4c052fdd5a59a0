import { describeProxy, ProxyError, proxyRefusal } from "../kube/proxy.ts";
import { Problem, type Reason } from "../problem.ts";

export const MAX_REPLY_MIB = 8;

const causes: [code: RegExp, reason: Reason, cause: string][] = [
  [/^ERR_TLS_CERT_ALTNAME/, "Untrusted", "has a certificate for another name. Use a name that it is valid for"],
  [/^CERT_(HAS_EXPIRED|NOT_YET_VALID)/, "Untrusted", "has a certificate that has expired or is not yet valid"],
  [/^ERR_SSL_.*(ALERT|CERTIFICATE_REQUIRED)/, "Untrusted", "refused the TLS handshake. Check the client certificate"],
  [/^ERR_OSSL_/, "InvalidSpec", "cannot be used: the client certificate and key are not a PEM pair"],
  [/CERT|SIGNATURE/, "Untrusted", "has a certificate that no trusted CA signed. Check caBundle or caProvider"],
  [/^(ERR_SSL_|EPROTO)/, "Unreachable", "does not speak TLS. Check the URL's scheme and port"],
  [/^(ENOTFOUND|EAI_AGAIN)/, "Unreachable", "has a name that does not resolve"],
  [/^ECONNREFUSED/, "Unreachable", "refused the connection"],
  [/TIMEOUT|TIMEDOUT/, "Unreachable", "did not answer in time"],
  [/EXCEEDED_MAX_SIZE/, "InvalidReply", `sent a reply of more than ${MAX_REPLY_MIB} MiB`],
  [/INVALID_ARG/, "InvalidSpec", "cannot be sent this request: a header or the token has a forbidden character"],
];

/** A request that failed at the proxy. Its message suits any caller, store or not. */
export class ProxyProblem extends Problem {
  constructor(cause: string) {
    super("Unreachable", `${cause}.`);
  }
}

/** Over plain HTTP, the proxy's refusal comes as a reply. A store's own refusal is JSON or XML, and a proxy's is a page. */
export function forwardingFault(proxy: URL, server: URL, status: number, type: unknown): ProxyError | undefined {
  if (status === 407) return proxyRefusal(proxy, server, status);
  if (![403, 502, 503, 504].includes(status) || /json|xml/.test(String(type))) return undefined;
  return new ProxyError(`${describeProxy(proxy)}, or ${server.host} behind it, answered ${status}`);
}

/** Names the cause from the error's code alone. */
export function networkProblem(server: string, error: unknown): Problem {
  if (error instanceof ProxyError) return new ProxyProblem(error.message);
  const code = error instanceof Error && "code" in error ? String(error.code) : "";
  const [, reason, cause] = causes.find(([pattern]) => pattern.test(code)) ?? [];
  return new Problem(reason ?? "Unreachable", `${server} ${cause ?? "could not be reached, or broke the connection"}.`);
}
