import { problemOf } from "../../converge/errors.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import type { InputError } from "../../manifests/error.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import { HINTS, readHints, type Hint } from "./hints.ts";
import { ciphertextsOf, readSpec, type Spec } from "./schema.ts";
import { labelFor, scopeOf, type Scope } from "./scope.ts";

/** A SealedSecret in a file. */
export class SealedManifest {
  readonly name: string;
  readonly scope: Scope;
  readonly annotations: Record<string, string>;
  readonly spec: Spec;
  readonly ciphertexts: Map<string, string>;
  /** Only those that still belong to their ciphertext. */
  readonly hints: Map<string, Hint>;

  constructor(readonly manifest: Manifest) {
    this.name = manifest.text(["metadata", "name"]) ?? "";
    this.annotations = Object.fromEntries(manifest.texts(["metadata", "annotations"]));
    this.scope = scopeOf(this.annotations);
    try {
      this.spec = readSpec(manifest.value.spec ?? {});
    } catch (error) {
      const { field = [], message } = problemOf(error);
      throw manifest.error(field, message);
    }
    this.ciphertexts = ciphertextsOf(this.spec);
    this.hints = readHints(this.annotations[HINTS], this.ciphertexts);
  }

  get statedNamespace(): string | undefined {
    return this.manifest.text(["metadata", "namespace"]) || undefined;
  }

  /** A file may leave its namespace to kustomize or Helm, and still show which one it was sealed for. */
  get namespace(): string | undefined {
    const hinted = [...this.hints.values()].find(({ label }) => label)?.label.split("/")[0];
    return this.statedNamespace ?? hinted ?? (this.spec.template?.metadata?.namespace || undefined);
  }

  /** The label that its own fields call for. */
  get label(): string {
    return labelFor(this.scope, this.namespace ?? "", this.name);
  }

  readonly refuse = (reason: string): InputError => this.manifest.error(["metadata"], reason);

  /** Its spec with only some of its values, and none of its templates. */
  specOf(keys: string[]): Spec {
    if (this.spec.data) return { data: this.spec.data };
    return { encryptedData: Object.fromEntries(keys.map((key) => [key, this.ciphertexts.get(key) ?? ""])) };
  }

  /** The metadata under which its values open. `-n` serves a file that does not show its namespace. */
  metadata(fallback: string | undefined): ObjectMeta {
    const namespace = this.namespace ?? fallback;
    if (!namespace && this.scope !== "cluster-wide")
      throw this.refuse(`${this.name} has no namespace. Give it with -n`);
    return { name: this.name, namespace, annotations: this.annotations };
  }
}

export const isSealedSecret = ({ kind }: Manifest): boolean => kind === "SealedSecret";
