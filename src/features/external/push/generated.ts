// A generator's values between two rotations. They exist only in the stores, so that is where they are read from.
import { isDeepStrictEqual } from "node:util";
import { problemOf } from "../../../converge/errors.ts";
import { Problem } from "../../../problem.ts";
import type { PushSecretSpec } from "../api/push-secret.ts";
import type { Values } from "../values/keys.ts";
import type { Delivery, Source } from "./deliveries.ts";
import { placeOf, type Pushed } from "./ledger.ts";
import type { PushSession } from "./session.ts";

export interface GeneratedPush {
  deliveries: Delivery[];
  /** False when only what is absent may be written. */
  replace: boolean;
}

export interface Continuation {
  session: PushSession;
  spec: PushSecretSpec;
  /** The spec that the stored values were pushed under. Unknown if it was edited while the operator was down. */
  previous: PushSecretSpec | undefined;
  /** Makes values for keys that the stores lack. Only for a generator whose keys stand alone. */
  fill: (() => Promise<Values>) | undefined;
  /** For each template, the keys that it may read. */
  reads: (string[] | "all")[];
  render: (values: Values) => Promise<Source>;
  deliveriesOf: (source: Source) => Promise<Delivery[]>;
}

export const sourceOf = (data: Values): Source => ({ data, labels: {}, annotations: {} });

const isWhole = ({ entry }: Pushed) => !entry.match.secretKey;

const unknownValue = () =>
  new Problem(
    "GeneratedValueUnknown",
    "the generated values cannot be read back from the store, so a new or edited entry would not match the others. " +
      "To generate all of them anew, run sealwright refresh, or delete them from the store.",
  );

/**
 * The deliveries that go with the values at these places. Resolves with nothing when a whole new set is due, because
 * the stores have none or have lost a part. Throws rather than mix two sets, such as the halves of two key pairs.
 */
export async function continuing(how: Continuation, places: readonly Pushed[]): Promise<GeneratedPush | undefined> {
  const { session, spec, previous, fill, render } = how;
  const replaces = spec.updatePolicy === "Replace";
  const { values, present, exact } = await readStores(session, places, replaces);
  if (present.length === 0) return undefined;

  const templateEdited = previous ? !isDeepStrictEqual(spec.template, previous.template) : spec.template !== undefined;
  const filled = await fill?.();
  const raw = await generatedPart(values, [...(filled?.keys() ?? [])], how);
  if (!raw && templateEdited) throw unknownValue();
  const rendered = raw ? await render(new Map([...(filled ?? []), ...raw])) : sourceOf(values);
  // A template may use chance, so what it made stays until it is edited.
  const source = templateEdited ? rendered : { ...rendered, data: new Map([...rendered.data, ...values]) };

  const hasWhole = (raw && fill) !== undefined || present.some(isWhole);
  const isDeclared = ({ entry: { match } }: Pushed) =>
    spec.dataTo?.length || spec.data?.some((entry) => entry.match.secretKey === match.secretKey);
  const isLost = ({ entry: { match } }: Pushed) => (match.secretKey ? !source.data.has(match.secretKey) : !hasWhole);
  if (places.some((place) => isDeclared(place) && isLost(place))) {
    if (replaces) return undefined;
    throw unknownValue();
  }

  const deliveries = await how.deliveriesOf(source).catch((error: unknown) => {
    throw problemOf(error).reason === "Missing" ? unknownValue() : error;
  });
  const added = deliveries.filter(
    (one) =>
      !present.some((old) => placeOf(old) === placeOf(one) && old.entry.match.secretKey === one.entry.match.secretKey),
  );
  const widened = spec.dataTo?.some((entry) => !previous?.dataTo?.some((old) => isDeepStrictEqual(old, entry)));
  const takesAll = (one: PushSecretSpec | undefined) => one?.data?.some(({ match }) => !match.secretKey) === true;
  // A bundle of `dataTo` holds only the keys that it matched.
  const mayLackKeys = !(raw && fill) && !takesAll(previous);
  if (mayLackKeys && (widened || (takesAll(spec) && added.some(isWhole)))) throw unknownValue();
  if (!exact && (templateEdited || added.length > 0)) throw unknownValue();
  return { deliveries, replace: exact };
}

/** `exact` is false when the stores disagree, or hold a value in another form than it was pushed in. */
async function readStores(session: PushSession, places: readonly Pushed[], onlyOurs: boolean) {
  const stored = { values: new Map() as Values, present: [] as Pushed[], exact: true };
  for (const place of places) {
    const found = await session.readBack(place, onlyOurs);
    if (!found) continue;
    stored.present.push(place);
    stored.exact &&= found.exact;
    for (const [key, value] of found.values) {
      if (stored.values.get(key)?.equals(value) === false) stored.exact = false;
      else stored.values.set(key, value);
    }
  }
  return stored;
}

/**
 * The stored values without those that the template made. Nothing if the template needs more than these.
 * @param made the generator's keys, where they are known.
 */
async function generatedPart(values: Values, made: string[], how: Continuation): Promise<Values | undefined> {
  const { spec, previous, reads, render } = how;
  const named = { ...previous?.template?.data, ...spec.template?.data };
  const candidates = new Map([...values].filter(([key]) => !Object.hasOwn(named, key)));
  try {
    // Only rendering shows the keys of `templateFrom`.
    const { data } = await render(candidates);
    const raw = new Map([...candidates].filter(([key, value]) => data.get(key) === value));
    if (raw.size < candidates.size) await render(raw);
    // `index` and `range` do not fail for an absent key, so rendering alone does not show that one is needed.
    const isAtHand = (read: string[] | "all") =>
      read === "all" ? raw.size > 0 && made.every((key) => raw.has(key)) : read.every((key) => raw.has(key));
    return reads.every(isAtHand) ? raw : undefined;
  } catch (error) {
    if (problemOf(error).reason === "TemplateError") return undefined;
    throw error;
  }
}
