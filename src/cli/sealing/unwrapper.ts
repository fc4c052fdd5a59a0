import { Wrapping } from "../../features/sealed/wrapping.ts";
import { InputError } from "../../manifests/error.ts";
import { readSource } from "../../manifests/files.ts";

/** The flags that say how to open a wrapped key, or an encrypted backup. */
export interface OpeningFlags {
  identity?: string | undefined;
  keyWrap?: readonly string[] | undefined;
}

export async function readIdentities(path: string): Promise<string[]> {
  const identities = (await readSource(path)).text.match(/^AGE-SECRET-KEY-\S+/gm);
  if (identities) return identities;
  throw new InputError(path, undefined, "there is no AGE-SECRET-KEY line in it");
}

/** Opens keys with the identity, or under the user's own credentials with the KMS that a key or a flag names. */
export async function unwrapperFor({ identity, keyWrap = [] }: OpeningFlags): Promise<Pick<Wrapping, "unwrap">> {
  const identities = identity ? await readIdentities(identity) : [];
  return new Wrapping({ wrappers: keyWrap, identities, followsSecrets: true });
}
