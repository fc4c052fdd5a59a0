import { matchesGlob } from "../../../formats/glob.ts";
import type { Provider } from "../providers/provider.ts";

type Locator = Pick<Provider, "locate" | "locatePattern">;

/** Holds the namespace's place while a pattern is resolved: one named "secret" or "data" would be taken for a prefix. */
const STAND_IN = "sealwright.namespace.stand-in";

/**
 * Whether a resolved path is at or under one of the patterns. A pattern is written as a key is, and both are resolved,
 * so no other spelling of a key gets round it. `*` stays within one segment.
 */
export function isUnder(path: string, patterns: readonly string[], namespace: string, provider: Locator): boolean {
  const segments = path.split("/");
  return patterns.some((pattern) => {
    const resolved = resolve(pattern.replaceAll("{namespace}", STAND_IN).replace(/\/+$/, ""), provider);
    const wanted = resolved.replaceAll(STAND_IN, namespace).split("/");
    return wanted.length <= segments.length && wanted.every((glob, index) => matchesGlob(glob, segments[index] ?? ""));
  });
}

/** With a made-up child, a pattern that is only the store's own path resolves as a folder. */
function resolve(pattern: string, provider: Locator): string {
  const locate = (key: string) => provider.locatePattern?.(key) ?? provider.locate(key);
  try {
    return locate(`${pattern}/_`).slice(0, -2);
  } catch {
    // This store has no folders.
    return locate(pattern);
  }
}
