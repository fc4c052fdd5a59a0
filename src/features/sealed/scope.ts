export const ANNOTATION_PREFIX = "sealedsecrets.bitnami.com/";

export const SCOPES = ["strict", "namespace-wide", "cluster-wide"] as const;

export type Scope = (typeof SCOPES)[number];

/** Only a SealedSecret's own annotations count, never its template's. */
export function scopeOf(annotations: Record<string, string> | null | undefined): Scope {
  if (annotations?.[`${ANNOTATION_PREFIX}cluster-wide`] === "true") return "cluster-wide";
  return annotations?.[`${ANNOTATION_PREFIX}namespace-wide`] === "true" ? "namespace-wide" : "strict";
}

export function scopeAnnotations(scope: Scope): Record<string, string> {
  return scope === "strict" ? {} : { [ANNOTATION_PREFIX + scope]: "true" };
}

/** The OAEP label, which is all that binds a ciphertext to a place. */
export function labelFor(scope: Scope, namespace: string, name: string): string {
  return scope === "strict" ? `${namespace}/${name}` : scope === "namespace-wide" ? namespace : "";
}

function parseLabel(label: string): { scope: Scope; namespace: string; name: string } {
  const [namespace = "", name] = label.split("/");
  return {
    scope: name !== undefined ? "strict" : label ? "namespace-wide" : "cluster-wide",
    namespace,
    name: name ?? "",
  };
}

/** Says, with the cure, why a value sealed under one label does not open under another. */
export function explainMismatch(sealedLabel: string, wantedLabel: string): string {
  const [was, is] = [parseLabel(sealedLabel), parseLabel(wantedLabel)];
  if (was.scope !== is.scope) {
    const annotate =
      was.scope === "strict"
        ? "remove the scope annotation"
        : `annotate the SealedSecret ${ANNOTATION_PREFIX}${was.scope}=true`;
    return `it was sealed with scope ${was.scope}, not ${is.scope}. Seal it again with --scope ${is.scope}, or ${annotate}.`;
  }
  const moves = [
    { what: "namespace", flag: "-n", from: was.namespace, to: is.namespace },
    { what: "name", flag: "--name", from: was.name, to: is.name },
  ].filter(({ from, to }) => from !== to);
  const causes = moves.map(({ what, from, to }) => `${what} "${from}", not "${to}"`).join(", and ");
  return `it was sealed for ${causes}. Seal it again with ${moves.map(({ flag, to }) => `${flag} ${to}`).join(" ")}.`;
}
