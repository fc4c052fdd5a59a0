// A push in the words of `sealwright diff`.
import type { PlannedPush } from "../../../converge/preview.ts";
import { pushSecretSpec } from "../api/push-secret.ts";
import { peek } from "../api/read.ts";
import { PUSH_SECRETS } from "../api/resources.ts";
import type { RemoteSnapshot } from "../providers/provider.ts";
import { idOf } from "../stores/registry.ts";
import type { Delivery } from "./deliveries.ts";
import type { Pushed, PushSecret } from "./ledger.ts";

const headOf = (object: PushSecret, { store, entry }: Pushed) => ({
  origin: { resource: PUSH_SECRETS, object },
  place: `"${entry.match.remoteRef.remoteKey}" in ${idOf(store)}`,
});

/** The source's keys of an entry whose values the store lacks. */
function keysOf({ entry, push: { value, property } }: Delivery, snapshot: RemoteSnapshot): string[] {
  if (Buffer.isBuffer(value)) return [entry.match.secretKey ?? ""];
  try {
    const held = snapshot.read()?.fields(property) ?? new Map<string, Buffer>();
    const differs = (key: string) => !held.get(key)?.equals(value.get(key) ?? Buffer.alloc(0)) || !value.has(key);
    return [...new Set([...value.keys(), ...held.keys()])].filter(differs);
  } catch {
    // The store holds something that has no fields.
    return [...value.keys()];
  }
}

export function describePush(
  object: PushSecret,
  group: readonly [Delivery, ...Delivery[]],
  snapshot: RemoteSnapshot,
  replace: boolean,
): PlannedPush {
  const differing = group.filter(({ push }) => (replace || !snapshot.has(push.property)) && snapshot.put([push], {}));
  const keys = differing.flatMap((delivery) => keysOf(delivery, snapshot));
  const isGenerated = peek(pushSecretSpec, object)?.selector.generatorRef !== undefined;
  const random = keys.filter((key) => isGenerated || group.some(({ push }) => push.source.randomKeys?.includes(key)));
  return { ...headOf(object, group[0]), action: "push", keys, random };
}

export function describeRemoval(object: PushSecret, pushed: Pushed): PlannedPush {
  const { property } = pushed.entry.match.remoteRef;
  return { ...headOf(object, pushed), action: "remove", keys: property ? [property] : [], random: [] };
}
