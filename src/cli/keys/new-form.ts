import { checkWrappers, Wrapping, wrappersOf } from "../../features/sealed/wrapping.ts";
import { parseKmsUri } from "../../remote/kms/uri.ts";
import type { ListedKey } from "../sealing/cluster-keys.ts";
import type { KeyPlace } from "../sealing/key-place.ts";
import type { OpeningFlags } from "../sealing/unwrapper.ts";

/**
 * How to store a key that is added to the cluster: as the flag says, else as the operator's Deployment does, else as the
 * newest key is stored. Nothing means in the clear.
 */
export async function wrappingForNewKeys({ keyWrap }: OpeningFlags, place: KeyPlace, present: ListedKey[]) {
  const stated = [keyWrap, place.keyWrap].find((wrappers) => wrappers?.length);
  const newest = present.findLast(({ key, active }) => key && active);
  const wrappers = stated ?? (newest ? wrappersOf(newest.secret) : []);
  if (wrappers.length === 0) return undefined;
  const foreign = stated ? undefined : wrappers.find((wrapper) => parseKmsUri(wrapper)?.namesServer);
  if (foreign) throw new Error(`the newest key is wrapped by ${foreign}. To use that server, give it in --key-wrap`);
  await checkWrappers(wrappers);
  return { wrappers, wrapping: new Wrapping({ wrappers }) };
}
