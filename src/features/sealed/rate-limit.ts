const CALLERS_REMEMBERED = 10_000;

/** Returns a test of whether a caller may go ahead: `perSecond` on average, and `burst` more at once. */
export function rateLimit(perSecond: number, burst: number, now: () => number = Date.now): (caller: string) => boolean {
  const interval = 1000 / perSecond;
  const clearAt = new Map<string, number>();
  return (caller) => {
    const start = Math.max(clearAt.get(caller) ?? 0, now());
    if (start - now() > burst * interval) return false;
    if (clearAt.size >= CALLERS_REMEMBERED) clearAt.clear();
    clearAt.set(caller, start + interval);
    return true;
  };
}
