// Node resolves names on at most two threads of its pool, and cannot cancel a lookup. Left alone, one store whose name
// gets no answer would keep every other store from connecting.
import { lookup } from "node:dns";
import type { LookupFunction } from "node:net";
import { currentNamespace } from "../budget/current.ts";
import { FairPool } from "../budget/shares.ts";
import { holdingThread } from "../budget/threads.ts";

type Answer = Parameters<Parameters<LookupFunction>[2]>;

interface Question {
  answer: Promise<Answer>;
  /** When the last of those who wait for it gives up. */
  wantedUntil: number;
}

const lookups = new FairPool(2);
const unanswered = new Map<string, Question>();

async function inTurn(owner: string, work: () => Promise<Answer>): Promise<Answer> {
  const giveBack = await lookups.acquire(owner);
  return holdingThread(owner, work).finally(giveBack);
}

/**
 * A namespace resolves one name at a time, and connections that wait for the same name share the answer.
 * @param trusted whether an administrator wrote the name. It serves many namespaces, so it has a turn of its own.
 * @param timeoutMs how long the caller waits. A lookup that has not begun by then is dropped.
 */
export const fairLookup =
  (trusted: boolean, timeoutMs: number): LookupFunction =>
  (hostname, options, callback) => {
    const owner = trusted ? `server ${hostname}` : currentNamespace();
    const id = JSON.stringify([owner, hostname, options]);
    const ask = () =>
      new Promise<Answer>((done, fail) => {
        if (performance.now() < question.wantedUntil) lookup(hostname, options, (...answer) => done(answer));
        else fail(Object.assign(new Error("timed out"), { code: "ETIMEDOUT" }));
      });
    const question: Question = unanswered.get(id) ?? {
      answer: inTurn(owner, ask).finally(() => unanswered.delete(id)),
      wantedUntil: 0,
    };
    question.wantedUntil = Math.max(question.wantedUntil, performance.now() + timeoutMs);
    unanswered.set(id, question);
    question.answer.then(
      (found) => callback(...found),
      (error: unknown) => callback(error as Error, []),
    );
  };
