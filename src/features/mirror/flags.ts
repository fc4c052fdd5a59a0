import { list, toggle, type Values } from "../../converge/flags.ts";

export const flags = {
  mirrorSourceNamespaces: list("the only namespaces in which sources may live; * and ? are wildcards"),
  mirrorExcludeNamespaces: list("namespaces that neither give nor get mirrors; * and ? are wildcards"),
  mirrorAllowLabels: toggle("let sealwright.dev/mirror-labels copy labels, which can grant trust"),
};

export type Options = Values<typeof flags>;

/** A test of whether a whole name matches one of the globs. */
export function globs(entries: readonly string[]): (name: string) => boolean {
  const translate = (entry: string) =>
    entry
      .toLowerCase()
      .replace(/[^a-z0-9*?-]/g, "\\$&")
      .replaceAll("?", ".")
      .replace(/\*+/g, ".*");
  const expression = new RegExp(`^(?:${entries.map(translate).join("|")})$`);
  return (name) => entries.length > 0 && expression.test(name);
}
