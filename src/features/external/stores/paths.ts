import type { Provider } from "../providers/provider.ts";
import { matchesGlob } from "../values/property.ts";

/**
 * Whether a resolved path is at or under one of the patterns. A pattern is written as a key is, and resolved as one,
 * so no other spelling of a key gets round it. `*` stays within one segment.
 */
export function isUnder(
  path: string,
  patterns: readonly string[],
  namespace: string,
  provider: Pick<Provider, "locate">,
): boolean {
  const segments = path.split("/");
  return patterns.some((pattern) => {
    const wanted = resolve(pattern.replaceAll("{namespace}", namespace).replace(/\/+$/, ""), provider).split("/");
    return wanted.length <= segments.length && wanted.every((glob, index) => matchesGlob(glob, segments[index] ?? ""));
  });
}

/** With a made-up child, a pattern that is only the store's own path resolves as a folder. */
function resolve(pattern: string, provider: Pick<Provider, "locate">): string {
  try {
    return provider.locate(`${pattern}/_`).slice(0, -2);
  } catch {
    // This store has no folders.
    return provider.locate(pattern);
  }
}
