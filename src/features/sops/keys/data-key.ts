import { pace } from "../../../budget/current.ts";
import { onThread } from "../../../budget/threads.ts";
import { Problem } from "../../../problem.ts";
import type { Metadata, Recipient } from "../format/metadata.ts";
import { combineShares } from "../format/shamir.ts";
import type { AgeIdentity } from "./identities.ts";
import { shortName } from "./names.ts";
import { askService, isService, type ServiceRecipient } from "./services.ts";

/** The keys that may be tried on a file. */
export interface Keys {
  identities: readonly AgeIdentity[];
  mayAsk(recipient: ServiceRecipient): boolean;
  /** What to do when none of them fits, in whole sentences. */
  advice(recipients: Recipient[]): string[];
  /** Called for each attempt. */
  count?(source: Recipient["source"]): void;
}

export interface DataKey {
  key: Buffer;
  /** The names of the keys that opened it. For age, the identity's own recipient and not the file's label. */
  openedBy: string[];
}

const KEY_BYTES = 32;
/** A post-quantum recipient's entry has 2.3 kB. Each further stanza in one would cost a key exchange. */
const MAX_AGE_LENGTH = 8192;
/** For one key group, so that a file cannot spend the service's quota. */
const MAX_REQUESTS = 8;
const MOST_NAMED = 6;

const ADD_AGE = "sops rotate -i --add-age RECIPIENT FILE";

export function listRecipients(recipients: Recipient[]): string {
  const names = recipients.map(({ source, name }) => (source === "pgp" ? "PGP key " : "") + shortName(name));
  const more = names.length - MOST_NAMED;
  return names.slice(0, MOST_NAMED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

/** Why no key of this recipient's kind could ever be used. */
export function whyUnsupported({ source, name }: Recipient): string | undefined {
  const kind =
    (source === "pgp" && "PGP") ||
    (source === "hckms" && "Huawei Cloud KMS") ||
    (source === "age" && name.startsWith("ssh-") && "age with an SSH key") ||
    (source === "age" && /^age1(?!pq1)[a-z0-9]+1/.test(name) && "age with a plugin");
  return kind ? `${kind} is not supported. Add an age recipient with: ${ADD_AGE}` : undefined;
}

/** One way to try one recipient. age goes first, since it is local, and an identity goes first where the label names it. */
function* attemptsOn(group: Recipient[], keys: Keys) {
  for (const isLabelled of [true, false])
    for (const { source, name, enc } of group.filter(
      ({ source, enc }) => source === "age" && enc.length <= MAX_AGE_LENGTH,
    ))
      for (const identity of keys.identities.filter(({ recipient }) => (recipient === name) === isLabelled))
        yield { source, name: identity.recipient, unwrap: () => onThread(() => identity.open(enc)) };
  const services = group.filter(isService).filter((recipient) => keys.mayAsk(recipient));
  for (const recipient of services.slice(0, MAX_REQUESTS)) yield { ...recipient, unwrap: () => askService(recipient) };
}

/** Rejects with NoKeyFits, which names the file's recipients, or with the failure of a key service. */
export async function openDataKey({ groups, threshold }: Metadata, keys: Keys): Promise<DataKey> {
  const length = groups.length > 1 ? KEY_BYTES + 1 : KEY_BYTES;
  const parts: Buffer[] = [];
  const openedBy: string[] = [];
  const closed: Recipient[] = [];
  const remarks = new Set<string>();
  let failure: Problem | undefined;

  async function open(group: Recipient[]): Promise<boolean> {
    for (const { source, name, unwrap } of attemptsOn(group, keys)) {
      await pace();
      keys.count?.(source);
      const part = await unwrap().catch((error: unknown) => {
        if (!(error instanceof Problem)) throw error;
        failure ??= new Problem(error.reason, `${shortName(name)}: ${error.message}`, ["sops"]);
      });
      if (part?.length === length) {
        parts.push(part);
        openedBy.push(name);
        return true;
      }
      if (source !== "age" || group.some((recipient) => recipient.name === name))
        remarks.add(`The entry for ${shortName(name)} is damaged, or was made with another key.`);
    }
    return false;
  }

  for (const group of groups) if (parts.length < threshold && !(await open(group))) closed.push(...group);
  const [first] = parts;
  if (first && parts.length >= threshold) return { key: groups.length > 1 ? combineShares(parts) : first, openedBy };
  if (failure) throw failure;
  const what = groups.length > 1 ? `${parts.length} of the ${threshold} key groups needed opened, and no` : "no";
  const cures = new Set([...remarks, ...keys.advice(closed), ...closed.flatMap((each) => whyUnsupported(each) ?? [])]);
  const message = [`${what} key fits the file's recipients: ${listRecipients(closed)}.`, ...cures].join(" ");
  throw new Problem("NoKeyFits", message, ["sops"]);
}
