// The operator's keys, and which namespaces each serves.
import { hash } from "node:crypto";
import { unwatchFile, watchFile } from "node:fs";
import type { Runtime } from "../../../converge/runtime.ts";
import { matchesPrefix } from "../../../formats/glob.ts";
import type { Recipient } from "../format/metadata.ts";
import { whyUnsupported, type Keys } from "./data-key.ts";
import { identityFiles, loadIdentities, type AgeIdentity } from "./identities.ts";
import { isSameKey, shortName, type Grant } from "./names.ts";
import { isService, type ServiceRecipient } from "./services.ts";

/** Published when the age identities have changed. */
export const IDENTITIES_TOPIC = "sops identities";

const POLL_MS = 1000;

/** A key's name in a Secret's record. */
export const fingerprintOf = (name: string): string => hash("sha256", name, "hex").slice(0, 16);

export class Keyring {
  #identities: AgeIdentity[] = [];
  #loading = Promise.resolve();

  constructor(
    private readonly runtime: Pick<Runtime, "log" | "topics" | "onStop">,
    private readonly grants: readonly Grant[],
    private readonly count: Keys["count"],
  ) {}

  /** Loads the identities, and again whenever their file changes, as a mounted Secret does. */
  async start(): Promise<void> {
    const reload = () => void (this.#loading = this.#loading.then(() => this.#load()));
    const [path = ""] = identityFiles();
    // Node also reports a file that is absent from the start.
    watchFile(path, { interval: POLL_MS, persistent: false }, (now, before) => (now.ino || before.ino) && reload());
    this.runtime.onStop(() => unwatchFile(path));
    reload();
    await this.#loading;
  }

  async #load(): Promise<void> {
    const { log, topics } = this.runtime;
    const { identities, faults } = await loadIdentities();
    this.#identities = identities;
    for (const fault of faults) log.warn({}, `an age identity was not loaded: ${fault}`);
    log.info({ recipients: identities.map(({ recipient }) => shortName(recipient)).join() }, "loaded age identities");
    topics.publish(IDENTITIES_TOPIC);
  }

  /** Whether this is the recipient of one of the operator's identities. */
  has(recipient: string): boolean {
    return this.#identities.some((identity) => identity.recipient === recipient);
  }

  keysFor(namespace: string): Keys {
    const granted = this.grants.filter((grant) => matchesPrefix(grant.namespace, namespace));
    // Once one age key is listed, all must be. A mistyped entry then closes a key, and does not leave it open to all.
    const isNarrowed = this.grants.some(({ source }) => source === "age");
    const identities = this.#identities.filter(
      ({ recipient }) => !isNarrowed || granted.some(({ key }) => matchesPrefix(key, recipient)),
    );
    const mayAsk = (recipient: ServiceRecipient) =>
      granted.some(({ source, key }) => source === recipient.source && isSameKey(key, recipient));

    const adviceOn = (recipient: Recipient): string[] => {
      const { source, name } = recipient;
      const isWithheld = isService(recipient)
        ? !mayAsk(recipient)
        : this.has(name) && !identities.some((identity) => identity.recipient === name);
      if (isWithheld) return [`An administrator can allow a key in namespace "${namespace}" with --sops-keys.`];
      if (source !== "age" || whyUnsupported(recipient)) return [];
      const [own] = identities;
      if (own && shortName(own.recipient) !== own.recipient)
        return [`To add the operator's, ${shortName(own.recipient)}: sops rotate -i --add-age RECIPIENT FILE`];
      if (own) return [`To add the operator's: sops rotate -i --add-age ${shortName(own.recipient)} FILE`];
      return this.#identities.length > 0
        ? [`No age identity serves namespace "${namespace}": see --sops-keys.`]
        : ["The operator has no age identity: see SOPS_AGE_KEY_FILE, and its log."];
    };
    return { identities, mayAsk, count: this.count, advice: (recipients) => recipients.flatMap(adviceOn) };
  }
}

/** The fingerprints of the keys that could open these recipients. Nothing is unwrapped. */
export const usableFingerprints = (keys: Keys, recipients: Recipient[]): string[] =>
  [
    ...keys.identities.map(({ recipient }) => recipient),
    ...recipients.filter((recipient) => isService(recipient) && keys.mayAsk(recipient)).map(({ name }) => name),
  ].map(fingerprintOf);
