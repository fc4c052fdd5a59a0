// A generator's values between two rotations. They exist only in the stores, so that is where they are read from.
import { isDeepStrictEqual } from "node:util";
import { Problem } from "../../../converge/problem.ts";
import type { Values } from "../values/keys.ts";
import type { Courier } from "./courier.ts";
import type { Delivery } from "./deliveries.ts";

/**
 * The deliveries that go with what was pushed before. Throws rather than add one that might not, such as the public
 * half of another key pair.
 *
 * @param fresh newly generated values, for the keys that were never pushed.
 */
export async function continuing(
  courier: Courier,
  { fresh, independentKeys }: { fresh: Values; independentKeys: boolean },
  deliveriesFor: (data: Values) => Promise<Delivery[]>,
): Promise<Delivery[]> {
  const known: Values = new Map();
  for (const key of fresh.keys()) {
    const value = await courier.readBack(key);
    if (value) known.set(key, value);
  }
  const deliveries = await deliveriesFor(new Map([...fresh, ...known]));
  const earlier = deliveries.filter((delivery) => courier.hasPushed(delivery));
  if (earlier.length === 0 || earlier.length === deliveries.length) return deliveries;

  const needsFresh = async () => !isDeepStrictEqual(await valuesOf(deliveriesFor(known)), await valuesOf(deliveries));
  const isMixed = !independentKeys && [...known].some(([key, value]) => !fresh.get(key)?.equals(value));
  let agrees = !(isMixed && (await needsFresh().catch(() => true)));
  for (const delivery of earlier) agrees &&= await courier.holds(delivery);
  if (agrees) return deliveries;
  throw new Problem(
    "GeneratedValueUnknown",
    "the generated values cannot be read back from the store, so a new entry would not match the others. " +
      "Run sealwright refresh to generate all of them anew.",
  );
}

const valuesOf = async (deliveries: Delivery[] | Promise<Delivery[]>) =>
  (await deliveries).map(({ push }) => push.value);
