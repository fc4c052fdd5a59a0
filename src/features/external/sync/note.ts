import * as z from "zod";
import type { Values } from "../values/keys.ts";

const origin = z.object({
  /** The entry as it is written, and where that led. */
  key: z.string(),
  property: z.string(),
  path: z.string(),
  server: z.string(),
  mount: z.string(),
  /** Keyed, and over all of the above as well as the value. */
  digest: z.string(),
  /** Whether we made this very value. Absent where that is not known. */
  made: z.boolean().optional(),
});

const generation = z.object({
  source: z.string(),
  at: z.number(),
  /** The `force-sync` annotation that it answered. */
  forced: z.string(),
  renewAt: z.number().optional(),
  /** When the credential ends, and for how long it was granted, in milliseconds. */
  expires: z.number().optional(),
  lifetime: z.number().optional(),
  /** The credential's name in the ledger, if it is renewed or revoked. */
  id: z.string().optional(),
  /** It is renewed, so the refresh interval does not replace it. */
  isRenewed: z.literal(true).optional(),
  /** It will be revoked once it is replaced. It is only for show: the ledger decides. */
  isRevocable: z.literal(true).optional(),
  /** Its issuer no longer knows it. */
  isLost: z.literal(true).optional(),
  /** The `rotate` annotation that it answered. */
  rotated: z.string().optional(),
  /** A keyed digest of where the credential came from. */
  issuer: z.string().optional(),
  /** The values, encrypted with the install's key: a template may not leave them in the Secret. */
  sealed: z.string().optional(),
  /** Where there is no such copy: the Secret's keys that may have come from this generator. */
  keys: z.array(z.string()).optional(),
});

const note = z.object({
  v: z.literal(1),
  /** Where each value of an ExternalSecret with `create` came from. */
  origins: z.array(origin).optional(),
  /** Whether we made one of those values. */
  made: z.boolean().optional(),
  generated: z.array(generation).optional(),
  /** A keyed digest of the values that a salted or random template was rendered from. */
  rendered: z.string().optional(),
  /** Where a generated value has no copy: keyed digests of the templates and rewrites that it went through. */
  declared: z.array(z.string()).optional(),
  /** In the same case: keyed digests of the stores' values that each template read. */
  read: z.array(z.string()).optional(),
  /** In the same case: a keyed digest of each of the Secret's keys, which shows the ones that were damaged. */
  held: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** Absent while the Secret may hold what release 0.1.0 read by rules that have since been corrected. */
  corrected: z.literal(true).optional(),
  /** The last `rotate` annotation that was answered. */
  rotated: z.string().optional(),
  /** The ids of replaced credentials that are yet to be revoked. It is only for show: the ledger decides. */
  unrevoked: z.array(z.string()).optional(),
});

/** What one sync leaves for the next, in the Secret's record. */
export type Note = Omit<z.infer<typeof note>, "v">;
export type ValueOrigin = z.infer<typeof origin>;
export type Generation = z.infer<typeof generation>;

export function readNote(text: string | undefined): Note {
  try {
    return text ? note.parse(JSON.parse(text)) : {};
  } catch {
    return {};
  }
}

export const writeNote = ({
  origins,
  made,
  generated,
  rendered,
  declared,
  read,
  held,
  corrected,
  rotated,
  unrevoked,
}: Note): string | undefined =>
  (origins ?? generated ?? rendered ?? corrected ?? rotated ?? unrevoked) &&
  JSON.stringify({ v: 1, origins, made, generated, rendered, declared, read, held, corrected, rotated, unrevoked });

/** Whether the Secret has a generated value of which there is no copy. */
export const lacksCopy = ({ generated = [] }: Note): boolean => generated.some(({ sealed }) => !sealed);

/** What one generator entry gives to a sync. */
export interface Output {
  values: Values;
  generation: Generation;
  /** Some values are not among `values`, because the Secret was taken over and holds them only in another form. */
  incomplete?: boolean;
  /** The values were made by this sync, or would be if it were no preview. */
  isNew?: boolean;
  /** If they replace a credential that ends: when restarts must stop waiting. */
  restartBy?: number | undefined;
}
