import { keyOf, type ObjectName } from "../kube/objects.ts";

/** Published when this object appears, changes or goes. */
export const objectTopic = (kind: string, name: ObjectName): string => `${kind}:${keyOf(name)}`;

/** Published when any object of this kind, or any in this namespace, appears, changes or goes. */
export const kindTopic = (kind: string, namespace = ""): string => `${kind}*${namespace}`;

export interface Subscriber {
  wake(topic: string): void;
}

/** Who is to be woken by what. A topic is any string. */
export class Topics {
  readonly #subscribers = new Map<string, Set<Subscriber>>();

  subscribe(topic: string, subscriber: Subscriber): void {
    this.#subscribers.set(topic, (this.#subscribers.get(topic) ?? new Set<Subscriber>()).add(subscriber));
  }

  unsubscribe(topic: string, subscriber: Subscriber): void {
    const subscribers = this.#subscribers.get(topic);
    subscribers?.delete(subscriber);
    if (subscribers?.size === 0) this.#subscribers.delete(topic);
  }

  hasSubscribers(topic: string): boolean {
    return this.#subscribers.has(topic);
  }

  publish(topic: string): void {
    for (const subscriber of this.#subscribers.get(topic) ?? []) subscriber.wake(topic);
  }
}
