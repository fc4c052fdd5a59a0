// When a credential is renewed and replaced, as pure functions of its terms.
import type { Lease, Term } from "../generators/lease.ts";

/** A rollout is given at most this long before the old credential ends. */
const ROLLOUT_MS = 3600_000;

const termsOf = ({ credential, login }: Lease): Term[] => [credential, login].filter((term) => term !== undefined);

/** The true end, unless it is renewed: the earlier of the credential's own and its login's. */
export const endOf = (lease: Lease): number => Math.min(...termsOf(lease).map(({ ends }) => ends));

/** For how long a renewal lasts. */
export const periodOf = (lease: Lease): number => Math.min(...termsOf(lease).map(({ ms }) => ms));

/** After a third of the period, so that there are always two thirds in hand when the issuer goes down. */
export const renewalTimeOf = (lease: Lease): number =>
  Math.min(...termsOf(lease).map(({ ends, ms, renewable }) => (renewable ? ends - (ms * 2) / 3 : Infinity)));

/**
 * When a credential that is being renewed must be replaced. At its maximum it still has two thirds of a period in hand,
 * unless that would be over a third of its whole life. One whose renewals fail is replaced with one third left.
 */
export function replacementTimeOf(lease: Lease, issuedAt: number): number {
  const period = periodOf(lease);
  const times = termsOf(lease).map(
    ({ ends, renewable }) => ends - (renewable ? period / 3 : Math.min((period * 2) / 3, (ends - issuedAt) / 3)),
  );
  return Math.floor(Math.max(Math.min(...times), issuedAt + 2000));
}

/** When restarts stop waiting for their window, for a replaced credential that ends at this time. */
export const restartDeadline = (ends: number, now: number): number =>
  Math.max(now, ends - Math.min((ends - now) / 2, ROLLOUT_MS));
