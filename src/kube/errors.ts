import { qualifiedName, type Resource } from "./objects.ts";
import { ProxyError } from "./proxy.ts";

/** What was asked of the API server, in the words of RBAC. */
export interface Attempt {
  verb: string;
  resource: Resource;
  subresource?: string | undefined;
  namespace?: string | undefined;
  name?: string | undefined;
}

/** Credentials that cannot be loaded or used. The message holds no part of them. */
export class CredentialsError extends Error {
  override readonly name = "CredentialsError";
}

/**
 * A request that failed. Admission and validation errors quote the object that was sent, so the message is built from
 * our own request and from names picked out of the reply, never from the reply's text.
 */
export class ApiError extends Error {
  override readonly name = "ApiError";

  /**
   * @param status the HTTP status, or 0 when no reply came.
   * @param reason the server's own word, such as `AlreadyExists`, or `NamespaceTerminating`, `Unreachable`, `NotLeader`.
   */
  constructor(
    readonly status: number,
    readonly reason: string,
    message: string,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): error is ApiError =>
  error instanceof ApiError && statuses.includes(error.status);

interface Status {
  reason?: string;
  message?: string;
  details?: { causes?: { reason?: string; field?: string }[] };
}

export function describeAttempt({ verb, resource, subresource, namespace, name }: Attempt): string {
  const what = qualifiedName(resource) + (subresource ? `/${subresource}` : "");
  return `${verb} ${what}${name ? ` "${name}"` : ""}${namespace ? ` in namespace "${namespace}"` : ""}`;
}

export function refusal(attempt: Attempt, status: number, body: Buffer): ApiError {
  const reply = readStatus(body);
  const terminating = reply.details?.causes?.some((cause) => cause.reason === "NamespaceTerminating");
  const reason = terminating ? "NamespaceTerminating" : (/^[A-Za-z]{1,40}$/.exec(reply.reason ?? "")?.[0] ?? "Unknown");
  return new ApiError(status, reason, `could not ${describeAttempt(attempt)}: ${explain(status, reason, reply)}`);
}

export function unreachable(server: URL, error: unknown): ApiError {
  if (error instanceof ProxyError) return new ApiError(0, "Unreachable", error.message);
  const code = (error as { code?: unknown } | undefined)?.code;
  const cause = typeof code === "string" ? code : "connection lost";
  return new ApiError(0, "Unreachable", `no reply from the API server at ${server.host} (${cause})`);
}

function readStatus(body: Buffer): Status {
  try {
    return (JSON.parse(body.toString()) as Status | null) ?? {};
  } catch {
    return {};
  }
}

const FIELD_FAULTS = new Map([
  ["FieldValueRequired", "is required"],
  ["FieldValueForbidden", "may not be changed or set"],
  ["FieldValueTooLong", "is too long"],
  ["FieldValueNotSupported", "has a value that is not supported"],
]);

function explain(status: number, reason: string, { message = "", details }: Status): string {
  const gate = /(admission webhook|failed calling webhook|ValidatingAdmissionPolicy) ["']([\w.-]{1,253})["']/.exec(
    message,
  );
  if (gate?.[1] === "failed calling webhook")
    return `the webhook "${gate[2] ?? ""}" did not answer. Repair or remove it.`;
  if (gate) return `the ${gate[1] ?? ""} "${gate[2] ?? ""}" denied it. Change the object or that policy.`;
  if (reason === "NamespaceTerminating") return "the namespace is being deleted.";
  if (status === 401) return "the API server did not accept our credentials.";
  if (status === 403 && message.includes("exceeded quota")) return "a ResourceQuota is used up. Raise it.";
  if (status === 403 && message.includes("cannot set blockOwnerDeletion"))
    return "it needs the right to update the owner's finalizers subresource. Grant that in a Role or ClusterRole.";
  if (status === 403 && /cannot \w+ resource/.test(message))
    return "that right is missing. Grant it in a Role or ClusterRole.";
  if (status === 413) return "the object is too large.";
  const faults = (details?.causes ?? []).flatMap(({ field, reason: fault = "" }) => {
    if (!field) return [];
    // An invalid key is quoted inside the field's name, and a template may have made it from a value.
    const place = fault === "FieldValueInvalid" ? field.replace(/\[(?!\.docker(cfg|configjson)\]).*/s, "") : field;
    return [`${place.slice(0, 120)} ${FIELD_FAULTS.get(fault) ?? "is invalid"}`];
  });
  if (status === 422 && faults.length > 0) return `${[...new Set(faults)].slice(0, 5).join(", ")}. Correct the object.`;
  return `the API server answered ${status}${reason === "Unknown" ? "" : ` ${reason}`}.`;
}
