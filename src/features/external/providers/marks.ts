// The tags that mark a pushed secret, and the options of a push.
import * as z from "zod";
import { Problem } from "../../../problem.ts";
import type { Mark, RemoteSnapshot } from "./provider.ts";

const MANAGED_BY = "managed-by";
const PUSHED_FROM = "sealwright.dev/pushed-from";
/** For a store whose tags may have no dot or slash in their names. */
export const PLAIN_PUSHED_FROM = "sealwright-pushed-from";

/** The tags or metadata that mark a pushed secret. The first is External Secrets Operator's own. */
export const tagsFor = ({ namespace }: Mark, name = PUSHED_FROM): Record<string, string> => ({
  [MANAGED_BY]: "external-secrets",
  ...(namespace && { [name]: namespace }),
});

export const holderOf = (tags: ReadonlyMap<string, string>): Exclude<RemoteSnapshot["holder"], "nobody"> =>
  tags.get(MANAGED_BY) === "external-secrets"
    ? { namespace: tags.get(PUSHED_FROM) ?? tags.get(PLAIN_PUSHED_FROM) }
    : "stranger";

/** A user's tags, which may not forge the mark. */
export const userTags = z
  .record(z.string(), z.string())
  .refine(
    (tags) => ![MANAGED_BY, PUSHED_FROM, PLAIN_PUSHED_FROM].some((name) => name in tags),
    `${MANAGED_BY} and ${PUSHED_FROM} are reserved`,
  );

export const hasTags = (tags: ReadonlyMap<string, string>, wanted: Record<string, string> = {}): boolean =>
  Object.entries(wanted).every(([name, value]) => tags.get(name) === value);

/** Reads a PushSecretMetadata's spec. An option that we would ignore is refused. */
export function pushOptions<Options>(schema: z.ZodType<Options>, spec: unknown): Options {
  const parsed = schema.safeParse(spec ?? {});
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => [...path.map(String), message].join(": "));
  throw new Problem("InvalidSpec", `metadata.spec is not valid for this store: ${faults.join("; ")}.`);
}

/** Whether Sealwright pushed this secret from this namespace. */
export const isPushedFrom = (namespace: string, { holder }: Pick<RemoteSnapshot, "holder">): boolean =>
  typeof holder === "object" && holder.namespace === namespace;

/** Also true of a secret that was handed over or is shared, since its mark names no namespace. */
export const mayPushFrom = (namespace: string, { holder }: Pick<RemoteSnapshot, "holder">): boolean =>
  typeof holder === "object" && (holder.namespace ?? namespace) === namespace;
