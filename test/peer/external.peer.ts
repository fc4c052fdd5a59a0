// Plays the same generated cases on External Secrets Operator and on Sealwright, and compares the Secrets and the stores.
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { afterAll, expect, test } from "vitest";
import { eventually, EXTERNAL_PEER_ARGS, startCluster, startOperator, startPeer } from "../support/index.ts";
import { casesFor } from "./cases.ts";
import { playerOn } from "./player.ts";

const SEED = Number(process.env.PEER_SEED ?? 1);
const CASES = Number(process.env.PEER_CASES ?? 100);
const QUIET_MS = 3000;

/** Recognises the deliberate differences, by their names in docs/migrating.md. */
const DELIBERATE = {
  "nothing-is-not-ready": (_one, ours) =>
    /no entry gave a value|leaves every key empty|dataTo matches no key/.test(ours.message),
  "merge-is-not-ready": (_one, ours) => /creationPolicy Merge does not create it/.test(ours.message),
  "immutable-adoption": (one) => one.existing && one.policies.immutable,
  "bundle-beside-whole": (one) => one.dataTo?.remoteKey && one.data.some(({ secretKey }) => !secretKey),
  "accepts-more": (one) => one.store === "fake" && one.data.some(({ property }) => property === "a.b"),
  "exact-pushes": (_one, ours, peer) => peer.status === "True" && /not a JSON object, and Vault/.test(ours.message),
  "partial-push": (one, ours, peer) => one.kind === "PushSecret" && ours.status === "False" && peer.status === "False",
  "fake-pushes": (one, _ours, peer, event) =>
    one.kind === "PushSecret" &&
    one.store === "fake" &&
    (peer.written.includes("") || (one.deletionPolicy === "Delete" && /^d/.test(event))),
};

const clusters = [];
afterAll(() => Promise.all(clusters.map((cluster) => cluster.stop())));

/** A failure that repeats leaves no trace, so an operator has finished when no Ready object is behind and nothing changes. */
function settled(player, cases) {
  return eventually(
    async () => {
      const before = await player.outcomes(cases);
      await sleep(QUIET_MS);
      const after = await player.outcomes(cases);
      const steady = (outcomes) => outcomes.map(({ status, written }) => [status, written]);
      return isDeepStrictEqual(steady(before), steady(after)) && after.every(({ isBehind }) => !isBehind) && after;
    },
    { timeout: 120_000 },
  );
}

test(`${CASES} cases of seed ${SEED} end the same on both`, { timeout: 900_000 }, async () => {
  for (let count = 0; count < 2; count++) clusters.push(await startCluster({ crds: "upstream", vault: true }));
  await startPeer(clusters[0], { args: EXTERNAL_PEER_ARGS });
  await startOperator(clusters[1], { args: ["--features=external"] });
  const players = await Promise.all(clusters.map(playerOn));
  let cases = casesFor(SEED, CASES);
  const onBoth = async (step) => {
    await Promise.all(
      players.map(async (player) => {
        for (const one of cases) await step(player, one);
      }),
    );
    return Promise.all(players.map((player) => settled(player, cases)));
  };
  const counts = new Map();
  const unexplained = [];

  await onBoth((player, one) => player.prepare(one));
  for (let round = 0; round <= 3; round++) {
    await onBoth((player, one) => (round === 0 ? player.start(one) : player.play(one, round - 1)));
    const [theirs, ours] = await onBoth((player, one) => player.refresh(one, round));
    // A case whose two states have parted is played no further.
    cases = cases.filter((one, index) => {
      const [peer, own] = [theirs[index], ours[index]];
      const same = isDeepStrictEqual(peer.written, own.written);
      const [name] =
        Object.entries(DELIBERATE).find(([, applies]) => applies(one, own, peer, one.events[round - 1])) ?? [];
      const agree = same && peer.status === own.status;
      const verdict = agree
        ? `same, Ready ${own.status}`
        : (name ?? (peer.status !== "True" && own.status === "True" ? "only the peer fails" : "unexplained"));
      counts.set(verdict, (counts.get(verdict) ?? 0) + 1);
      const report = {
        id: one.id,
        store: one.store,
        events: one.events.slice(0, round),
        existing: one.existing,
        spec: players[0].spec(one),
        peer,
        own,
      };
      if (verdict === "unexplained") unexplained.push(report);
      if (process.env.PEER_VERBOSE && !agree) console.log(verdict, JSON.stringify(report));
      return same;
    });
  }
  console.table(Object.fromEntries(counts));
  expect(unexplained.map((report) => JSON.stringify(report))).toEqual([]);
  expect(counts.get("same, Ready True")).toBeGreaterThan(CASES);
});
