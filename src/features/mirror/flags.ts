import { list, toggle, type FlagValues } from "../../converge/flags.ts";
import { matchesGlob } from "../../formats/glob.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { matchesLabels, parseSelector } from "../../kube/selector.ts";

export const flags = {
  mirrorSourceNamespaces: list("the only namespaces in which sources may live; * and ? are wildcards"),
  mirrorExcludeNamespaces: list("namespaces that neither give nor get mirrors; * and ? are wildcards"),
  mirrorAllowLabels: toggle("let sealwright.dev/mirror-labels copy labels, which can grant trust"),
};

export type Options = FlagValues<typeof flags>;

const matchesAny = (globs: readonly string[], name: string) =>
  globs.some((glob) => matchesGlob(glob.toLowerCase(), name));

/** What the operator's flags let it mirror. `status` asks the same questions. */
export function limitsOf(options: Options, namespaces: readonly string[] | undefined, labelSelector: string) {
  const { mirrorExcludeNamespaces: excluded, mirrorSourceNamespaces: sources } = options;
  const shard = parseSelector(labelSelector) ?? [];
  const serves = (name = "") => !matchesAny(excluded, name) && (namespaces?.includes(name) ?? true);
  return {
    serves,
    /** Why no source may live in this namespace. */
    barsSourcesIn: (name = ""): string | undefined => {
      if (!serves(name)) return `namespace "${name}" is left out by the operator's flags.`;
      const listed = sources.length === 0 || matchesAny(sources, name);
      return listed ? undefined : `namespace "${name}" is not in --mirror-source-namespaces.`;
    },
    /** False for a source that `--label-selector` leaves to another install. */
    selects: (source: ObjectMeta) => matchesLabels(shard, source.labels),
  };
}
