// The request that pushes each kind of object.
import { createPrivateKey, type JsonWebKey } from "node:crypto";
import * as z from "zod";
import { Problem } from "../../../../problem.ts";
import { readBundle, readPlainBundle } from "../../../../remote/azure/certificates.ts";
import { asText } from "../documents.ts";
import { userTags } from "../marks.ts";
import type { Kind, VaultObject } from "./objects.ts";

export const optionsSchema = z.strictObject({
  expirationDate: z.union([z.literal(""), z.iso.datetime({ offset: true })]).optional(),
  contentType: z.string().optional(),
  tags: userTags.optional(),
});

interface Change {
  call: { verb: "set" | "import"; method: string; suffix?: string };
  json: object;
  isHeld: boolean;
  /** Asked before the write, where finding out takes time. */
  provesHeld?(): Promise<boolean>;
}
type Options = z.infer<typeof optionsSchema>;

function jwkOf(value: Buffer): JsonWebKey {
  if (!value.includes("-----BEGIN ")) return { kty: "oct", k: value.toString("base64url") };
  try {
    return createPrivateKey(value).export({ format: "jwk" });
  } catch {
    throw new Problem("InvalidValue", "the value is PEM, but not an unencrypted RSA or EC private key.");
  }
}

export const changes: Record<Kind, (value: Buffer, current: VaultObject | undefined, options: Options) => Change> = {
  secret(value, current, options) {
    const exp = options.expirationDate ? Math.floor(Date.parse(options.expirationDate) / 1000) : undefined;
    const heldType = current?.contentType ?? undefined;
    const contentType = options.contentType || heldType;
    const endsAsAsked = exp === undefined || exp === current?.attributes?.exp;
    return {
      call: { verb: "set", method: "PUT" },
      json: { value: asText(value), contentType, attributes: { enabled: true, exp } },
      isHeld: current?.content.equals(value) === true && contentType === heldType && endsAsAsked,
    };
  },
  cert: (value, current) => ({
    call: { verb: "import", method: "POST", suffix: "/import" },
    json: { value: value.toString("base64") },
    isHeld: current !== undefined && readPlainBundle(value)?.leaf.raw.equals(current.content) === true,
    provesHeld: async () => (await readBundle(value, "the value")).leaf.raw.equals(current?.content ?? Buffer.alloc(0)),
  }),
  key(value, current) {
    const key = jwkOf(value);
    // The vault gives no part of a symmetric key, so there is nothing to compare.
    const isHeld =
      key.kty !== "oct" && (["n", "e", "x", "y"] as const).every((n) => key[n] === (current?.key?.[n] ?? undefined));
    return { call: { verb: "import", method: "PUT" }, json: { key, attributes: { enabled: true } }, isHeld };
  },
};

/** Whether the object still has a tag or an end that the last push gave it, and that this one does not. */
export const hasLeftovers = ({ tags, attributes }: VaultObject, now: Options, last: Options = {}): boolean =>
  Object.keys(last.tags ?? {}).some((name) => tags.has(name) && !Object.hasOwn(now.tags ?? {}, name)) ||
  Boolean(last.expirationDate && !now.expirationDate && attributes?.exp);
