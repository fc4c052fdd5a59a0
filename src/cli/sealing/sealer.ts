import { missingKeys } from "../../converge/target.ts";
import { sealValue } from "../../features/sealed/cipher.ts";
import { leavesUnowned } from "../../features/sealed/content.ts";
import { hintFor, HINTS, writeHints, type Hint } from "../../features/sealed/hints.ts";
import {
  ANNOTATION_PREFIX,
  labelFor,
  scopeAnnotations,
  scopeOf,
  SCOPES,
  type Scope,
} from "../../features/sealed/scope.ts";
import { isTrackingAnnotation, isTrackingLabel } from "../../kube/tracking.ts";
import type { PlainSecret } from "../../manifests/secret.ts";
import { currentNamespace, type ConnectionFlags } from "../connection.ts";
import { asKubeseal, warn } from "../terminal.ts";
import type { Certificate } from "./certificate.ts";
import { warnOfStrayBytes } from "./values.ts";

export interface PlaceFlags extends ConnectionFlags {
  name?: string | undefined;
  scope?: Scope | "" | undefined;
}

/** Where a value may be opened. */
export interface Place {
  scope: Scope;
  namespace: string | undefined;
  name: string;
}

/** A Secret to seal, and how to point at it in an error. */
export interface Input {
  secret: PlainSecret;
  finalizers?: unknown;
  refuse: (reason: string) => Error;
}

/** Kubernetes allows an object 256 KiB of annotations. Hints are only an aid, and must not use that up. */
const MOST_HINT_BYTES = 64 * 1024;

export function hintsAnnotation(hints: ReadonlyMap<string, Hint>): string | undefined {
  const text = writeHints(hints);
  return hints.size > 0 && text.length <= MOST_HINT_BYTES ? text : undefined;
}

/** The label of a place. A name that Kubernetes would refuse is an error: nothing could ever open the value. */
export function labelOfPlace({ scope, namespace = "", name }: Place, refuse: Input["refuse"]): string {
  if (scope !== "cluster-wide" && !/^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/.test(namespace)) {
    throw refuse(`${JSON.stringify(namespace)} is not a valid namespace: use lower-case letters, digits and "-"`);
  }
  if (scope === "strict" && !name) throw refuse("it has no name. Give it one in metadata.name");
  if (scope === "strict" && !/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/.test(name)) {
    const fault = `${JSON.stringify(name)} is not a valid name for a Secret: use lower-case letters, digits, "-" and "."`;
    // kubeseal seals for any name.
    if (!asKubeseal) throw refuse(fault);
    warn(fault);
  }
  return labelFor(scope, namespace, name);
}

/** The namespace that is stated, which `-n` may not contradict; else that of `-n`; else the kubeconfig's. */
export async function chooseNamespace(stated: string | undefined, flags: ConnectionFlags, refuse: Input["refuse"]) {
  if (stated && flags.namespace && stated !== flags.namespace) {
    throw refuse(`namespace mismatch: the file says "${stated}", but -n says "${flags.namespace}"`);
  }
  if (stated) return stated;
  const namespace = await currentNamespace(flags);
  if (!flags.namespace) warn(`no namespace was given, so "${namespace}" is taken from your kubeconfig. Choose with -n`);
  return namespace;
}

export async function choosePlace({ secret, refuse }: Input, flags: PlaceFlags): Promise<Place> {
  const name = flags.name || secret.name;
  if (!name) throw refuse("the Secret has no name. Give it one in metadata.name, or with --name");
  const annotated = scopeOf(Object.fromEntries(secret.annotations));
  const scope = flags.scope || annotated;
  if (annotated !== "strict" && scope !== annotated)
    warn(`--scope ${scope} overrides the ${annotated} annotation of ${name}`);
  const namespace =
    scope === "cluster-wide" ? secret.namespace : await chooseNamespace(secret.namespace, flags, refuse);
  return { scope, namespace, name };
}

export interface Sealed {
  ciphertexts: Map<string, string>;
  hints: Map<string, Hint>;
}

export function sealValues(values: ReadonlyMap<string, Buffer>, label: string, certificate: Certificate): Sealed {
  const sorted = [...values].sort(([a], [b]) => (a < b ? -1 : 1));
  const ciphertexts = new Map(sorted.map(([key, value]) => [key, sealValue(certificate.publicKey, label, value)]));
  return withHints(ciphertexts, label, certificate);
}

export function withHints(ciphertexts: Map<string, string>, label: string, { fingerprint }: Certificate): Sealed {
  return {
    ciphertexts,
    hints: new Map([...ciphertexts].map(([key, text]) => [key, hintFor(fingerprint, label, text)])),
  };
}

/** Seals values that a user has just given, with a warning for each that looks like a slip. */
export function sealNewValues(values: ReadonlyMap<string, Buffer>, label: string, certificate: Certificate): Sealed {
  for (const [key, value] of values) warnOfStrayBytes(`the value of ${key}`, value);
  return sealValues(values, label, certificate);
}

/** A Secret's annotations without those that say how it was sealed. */
export function ownAnnotations({ annotations }: PlainSecret): Record<string, string> {
  const dropped = [HINTS, ...SCOPES.map((scope) => ANNOTATION_PREFIX + scope)];
  return Object.fromEntries([...annotations].filter(([name]) => !dropped.includes(name)));
}

const unlessEmpty = <T extends object>(fields: T): T | undefined =>
  Object.keys(fields).length > 0 ? fields : undefined;

export function toSealedSecret({ secret, finalizers, refuse }: Input, place: Place, certificate: Certificate): object {
  const { name, namespace, scope } = place;
  const { type, immutable, data } = secret;
  const missing = missingKeys(type, data);
  if (missing.length > 0) warn(`${name} is of type ${type ?? ""}, which needs ${missing.join(" and ")}`);

  const { ciphertexts, hints } = sealNewValues(data, labelOfPlace(place, refuse), certificate);
  const hinted = hintsAnnotation(hints);
  // The template repeats the place, as kubeseal's does: older controllers take the scope for rotation from there.
  const annotations = unlessEmpty({ ...ownAnnotations(secret), ...scopeAnnotations(scope) });
  const labels = unlessEmpty(Object.fromEntries(secret.labels));
  const marks = [
    ...[...secret.labels.keys()].filter(isTrackingLabel),
    ...Object.keys(annotations ?? {}).filter(isTrackingAnnotation),
  ];
  if (marks.length > 0 && leavesUnowned(annotations ?? {}))
    warn(`${name} will have no owner, so a deployer may prune it for ${marks.join(", ")}. Remove that from the input`);
  return {
    apiVersion: "bitnami.com/v1alpha1",
    kind: "SealedSecret",
    metadata: {
      name,
      namespace,
      annotations: unlessEmpty({ ...scopeAnnotations(scope), ...(hinted && { [HINTS]: hinted }) }),
    },
    spec: {
      encryptedData: Object.fromEntries(ciphertexts),
      template: { metadata: { name, namespace, labels, annotations, finalizers }, type, immutable },
    },
  };
}
