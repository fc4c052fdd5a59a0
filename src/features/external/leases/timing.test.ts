import { expect, test } from "vitest";
import { byClaimedSource, claimedMirrorsOf } from "./mirrors.ts";
import { endOf, renewalTimeOf, replacementTimeOf, restartDeadline } from "./timing.ts";

const MINUTE = 60_000;
const term = (ends, ms, renewable) => ({ ends: ends * MINUTE, ms: ms * MINUTE, renewable });

test.for([
  ["a new lease of an hour", { credential: term(60, 60, true) }, [60, 20, 40]],
  ["one at its maximum of a day", { credential: term(1440, 60, false) }, [1440, Infinity, 1400]],
  ["one whose maximum is its first hour", { credential: term(60, 60, false) }, [60, Infinity, 40]],
  ["one with a shorter login", { credential: term(60, 60, true), login: term(30, 30, true) }, [30, 10, 20]],
  [
    "one whose login is at its maximum",
    { credential: term(600, 60, true), login: term(570, 30, false) },
    [570, 560, 550],
  ],
])("%s ends, is renewed and is replaced at the right minute", ([, terms, minutes]) => {
  const lease = { handle: {}, revocable: true, ...terms };
  const times = [endOf(lease), renewalTimeOf(lease), replacementTimeOf(lease, 0)];
  expect(times.map((time) => time / MINUTE)).toEqual(minutes);
});

test("a rollout gets half of the time that is left, and at most an hour", () => {
  expect([-5, 20, 600].map((end) => restartDeadline(end * MINUTE, 0) / MINUTE)).toEqual([0, 10, 540]);
});

test("mirrors of mirrors are found, and a ring of them ends", () => {
  const mirror = (namespace, of) => ({
    metadata: { namespace, name: "db", annotations: { "reflector.v1.k8s.emberstack.com/reflects": `${of}/db` } },
  });
  const all = [mirror("a", "c"), mirror("b", "a"), mirror("c", "b"), mirror("x", "y")];
  const claiming = byClaimedSource(all);
  expect(claimedMirrorsOf({ namespace: "a", name: "db" }, claiming).map(({ namespace }) => namespace)).toEqual([
    "b",
    "c",
  ]);
});
