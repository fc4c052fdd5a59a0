// Which values of a source go where.
import * as z from "zod";
import { hold, pace } from "../../../budget/current.ts";
import { mapValues } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import type { PushEntry, PushSecretSpec, StoreSelector } from "../api/push-secret.ts";
import { parse, within } from "../api/read.ts";
import type { Provider, Push } from "../providers/provider.ts";
import type { Named } from "../support.ts";
import { reverseKey, rewriteKeys, type Values } from "../values/keys.ts";
import { matchesPattern } from "../../../template/pattern.ts";
import { placeOf, type Pushed } from "./ledger.ts";

export interface Source extends Omit<Push["source"], "keys"> {
  data: Values;
}

export interface Delivery extends Pushed {
  push: Push;
}

const pushMetadata = z.object({
  apiVersion: z.literal("kubernetes.external-secrets.io/v1alpha1"),
  kind: z.literal("PushSecretMetadata"),
  spec: z.unknown().optional(),
});

export function optionsOf({ metadata }: PushEntry, { takesBareOptions }: Provider): unknown {
  if (!metadata) return undefined;
  if (takesBareOptions && typeof metadata === "object" && !("spec" in metadata || "kind" in metadata)) return metadata;
  return parse(pushMetadata, metadata, "metadata").spec;
}

const converted = (data: Values, strategy: PushEntry["conversionStrategy"]): Values =>
  strategy === "None" ? data : new Map(Array.from(data, ([key, value]) => [reverseKey(key), value]));

async function entriesFor(spec: PushSecretSpec, data: Values, isFor: (selector: StoreSelector) => boolean) {
  const entries: [PushEntry, Push["value"]][] = [];
  for (const [index, entry] of (spec.data ?? []).entries()) {
    await pace();
    const { secretKey } = entry.match;
    const all = converted(data, entry.conversionStrategy);
    const value = secretKey ? (all.get(secretKey) ?? data.get(secretKey)) : all;
    if (!value)
      throw new Problem(
        "Missing",
        `data[${index}]: the source has no key "${secretKey ?? ""}". Add it, or remove the entry.`,
      );
    entries.push([entry, value]);
  }

  const named = new Set(spec.data?.map(({ match }) => match.secretKey));
  for (const [index, { storeRef, match, remoteKey, rewrite = [], ...options }] of (spec.dataTo ?? []).entries()) {
    await pace();
    if (storeRef && !isFor(storeRef)) continue;
    const matching = [...converted(data, options.conversionStrategy)].filter(([key]) =>
      matchesPattern(match?.regexp ?? "", key),
    );
    if (remoteKey) {
      if (matching.length > 0) entries.push([{ ...options, match: { remoteRef: { remoteKey } } }, new Map(matching)]);
      continue;
    }
    // Each key stands for its value, so that the rewrite shows where it came from.
    const values = new Map(matching.filter(([key]) => !named.has(key)));
    const keys = mapValues(values, (_value, key) => Buffer.from(key));
    for (const [name, key] of await within(`dataTo[${index}]`, () => rewriteKeys(keys, rewrite))) {
      const [secretKey, value] = [key.toString(), values.get(key.toString())];
      if (value) entries.push([{ ...options, match: { secretKey, remoteRef: { remoteKey: name } } }, value]);
    }
  }
  return entries;
}

/**
 * @param stores all that the PushSecret names, and those that are pushed to.
 * @param picks whether a `dataTo` entry's `storeRef` means this store.
 */
export async function deliveriesOf(
  spec: PushSecretSpec,
  sources: readonly Source[],
  stores: Record<"all" | "ours", readonly Named[]>,
  picks: (selector: StoreSelector, store: Named) => boolean,
): Promise<Delivery[]> {
  for (const [index, { storeRef }] of (spec.dataTo ?? []).entries()) {
    if (storeRef && !stores.all.some((store) => picks(storeRef, store)))
      throw new Problem("MissingReference", `dataTo[${index}].storeRef matches none of the stores in secretStoreRefs.`);
  }
  const deliveries = new Map<string, Delivery>();
  for (const store of stores.ours) {
    for (const { data, ...source } of sources) {
      const origin = { ...source, keys: [...data.keys()] };
      for (const [entry, value] of await entriesFor(spec, data, (selector) => picks(selector, store))) {
        const { remoteKey, property } = entry.match.remoteRef;
        const delivery = {
          store,
          entry,
          push: { value, secretKey: entry.match.secretKey, property: property || undefined, source: origin },
        };
        if (deliveries.has(placeOf(delivery))) {
          const place = `"${remoteKey}"${property ? `, property "${property}"` : ""}`;
          throw new Problem("InvalidSpec", `two values would be pushed to ${place}. Give each a place of its own.`);
        }
        hold(512 + (value instanceof Map ? value.size * 64 : 0));
        deliveries.set(placeOf(delivery), delivery);
      }
    }
  }
  return [...deliveries.values()];
}
