// When the certificates, leases and tokens in a Secret end.
import { X509Certificate } from "node:crypto";
import { parseDuration } from "../formats/duration.ts";
import { keyOf, type ObjectMeta } from "../kube/objects.ts";
import type { Target, TargetName } from "./target.ts";

/** On a Secret: the end of a credential whose value does not show it, and for how long it was granted. */
export const EXPIRES = "sealwright.dev/expires";
export const LIFETIME = "sealwright.dev/lifetime";
/** On a Secret: the ids of the credentials that it held before, and that are yet to be revoked. */
export const UNREVOKED = "sealwright.dev/unrevoked";

/** Both in milliseconds. The lifetime is Infinity where it is not known. */
export interface Expiry {
  at: number;
  lifetime: number;
}

const BEGIN = "-----BEGIN CERTIFICATE-----";
const END = "-----END CERTIFICATE-----";
/** Parsing is synchronous, and a Secret can hold thousands. */
const MAX_PARSED = 32;
const MAX_TOKEN_BYTES = 16_384;

function ofCertificate(value: Buffer): Expiry | undefined {
  const begin = value.indexOf(BEGIN);
  const end = value.indexOf(END, begin) + END.length;
  const { ca, validFrom, validTo } = new X509Certificate(value.subarray(begin, end));
  // A bundle of authorities often has one that has expired and that nothing needs.
  if (ca && value.includes(BEGIN, end)) return undefined;
  return { at: Date.parse(validTo), lifetime: Date.parse(validTo) - Date.parse(validFrom) };
}

function ofToken(value: Buffer): Expiry | undefined {
  const claims = Buffer.from(value.toString().split(".")[1] ?? "", "base64url").toString();
  const { exp, iat } = JSON.parse(claims) as { exp?: unknown; iat?: unknown };
  if (typeof exp !== "number") return undefined;
  return { at: exp * 1000, lifetime: typeof iat === "number" ? (exp - iat) * 1000 : Infinity };
}

const isToken = (value: Buffer) => value.length <= MAX_TOKEN_BYTES && value.toString("latin1", 0, 3) === "eyJ";

/** The first end among a Secret's PEM certificates, its JSON Web Tokens and its annotation. */
export function expiryOf({
  metadata,
  data,
}: Pick<Target, "data"> & { metadata: { annotations?: Record<string, string> } }): Expiry | undefined {
  const { [EXPIRES]: stated = "", [LIFETIME]: lifetime = "" } = metadata.annotations ?? {};
  const found: (Expiry | undefined)[] = [{ at: Date.parse(stated), lifetime: parseDuration(lifetime) ?? Infinity }];
  for (const value of [...data.values()].filter((each) => isToken(each) || each.includes(BEGIN)).slice(0, MAX_PARSED)) {
    try {
      found.push(isToken(value) ? ofToken(value) : ofCertificate(value));
    } catch {
      // It only looked like one.
    }
  }
  const isTime = (each: Expiry | undefined): each is Expiry => !Number.isNaN(new Date(each?.at ?? NaN).getTime());
  return found.filter(isTime).sort((a, b) => a.at - b.at)[0];
}

interface Known extends Expiry, TargetName {
  origin: string;
  resourceVersion: string | undefined;
}

/** The expiry of each Secret that has one. The Writer reads every target after a start, so nothing need be stored. */
export class Expiries {
  readonly #known = new Map<string, Known>();

  /** @param origin the kind of the object that the target comes from. */
  observe(name: TargetName, origin: string, target: { metadata: ObjectMeta; data: Target["data"] } | undefined): void {
    if (name.kind !== "Secret") return;
    const expiry = target && expiryOf(target);
    if (expiry)
      this.#known.set(keyOf(name), { ...expiry, ...name, origin, resourceVersion: target.metadata.resourceVersion });
    else this.#known.delete(keyOf(name));
  }

  keepOnly(isWanted: (known: Known) => boolean): void {
    for (const [key, entry] of this.#known) if (!isWanted(entry)) this.#known.delete(key);
  }

  values(): Iterable<Known> {
    return this.#known.values();
  }
}
