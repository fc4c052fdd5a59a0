// Node resolves names on at most two threads of its pool, and cannot cancel a lookup. Left alone, one store whose name
// gets no answer would keep every other store from connecting.
import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { currentNamespace } from "../budget/current.ts";
import { FairPool } from "../budget/shares.ts";
import { holdingThread } from "../budget/threads.ts";

type Answer = Parameters<Parameters<LookupFunction>[2]>;

const lookups = new FairPool(2);
const unanswered = new Map<string, Promise<Answer>>();

async function inTurn(owner: string, work: () => Promise<Answer>): Promise<Answer> {
  const giveBack = await lookups.acquire(owner);
  return holdingThread(owner, work).finally(giveBack);
}

/**
 * A namespace resolves one name at a time, and connections that wait for the same name share the answer.
 * @param trusted whether an administrator wrote the name. It serves many namespaces, so it has a turn of its own.
 */
export const fairLookup =
  (trusted: boolean): LookupFunction =>
  (hostname, options, callback) => {
    const owner = trusted ? `server ${hostname}` : currentNamespace();
    const id = JSON.stringify([owner, hostname, options]);
    const ask = () => new Promise<Answer>((done) => lookup(hostname, options, (...answer) => done(answer)));
    const answer = unanswered.get(id) ?? inTurn(owner, ask).finally(() => unanswered.delete(id));
    unanswered.set(id, answer);
    answer.then(
      (found) => callback(...found),
      (error: unknown) => callback(error as Error, []),
    );
  };
