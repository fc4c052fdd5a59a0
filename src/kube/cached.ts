import { outsideBudget } from "../budget/current.ts";

/** Calls `make` once for all callers, and again after it has failed or when its result has expired. */
export function cached<T>(make: () => Promise<T>, expiresAt: (result: T) => number = () => Infinity): () => Promise<T> {
  let held: Promise<T> | undefined;
  let expires = Infinity;
  return () => {
    if (held && Date.now() < expires) return held;
    expires = Infinity;
    held = outsideBudget(make);
    held.then(
      (result) => (expires = expiresAt(result)),
      () => (held = undefined),
    );
    return held;
  };
}
