import { HINTS, readHints, type Hint } from "../../features/sealed/hints.ts";
import { ciphertextsOf, readSpec, WHOLE_SECRET, type Spec } from "../../features/sealed/schema.ts";
import { labelFor, scopeOf, type Scope } from "../../features/sealed/scope.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { editManifests, type Patch } from "../../manifests/edit.ts";
import { InputError } from "../../manifests/error.ts";
import { readSource } from "../../manifests/files.ts";
import { parseManifests, type Manifest, type Path } from "../../manifests/manifest.ts";
import type { Source } from "../../manifests/source.ts";
import type { ConnectionFlags } from "../connection.ts";
import { messageOf } from "../terminal.ts";
import { chooseNamespace, hintsAnnotation, labelOfPlace, type Sealed } from "./sealer.ts";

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
      const message = messageOf(error);
      throw manifest.error(message.split(" ")[0]?.split(".") ?? [], message);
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

  pathOf(key: string): Path {
    return key === WHOLE_SECRET ? ["spec", "data"] : ["spec", "encryptedData", key];
  }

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

  /** The label for values that are added to it. */
  async labelForNewValues(flags: ConnectionFlags): Promise<string> {
    if (this.spec.data)
      throw this.manifest.error(["spec", "data"], "spec.data is one ciphertext for all keys. Seal the Secret anew");
    const { scope, name, refuse } = this;
    const known = flags.namespace ? this.statedNamespace : this.namespace;
    const namespace = scope === "cluster-wide" ? undefined : await chooseNamespace(known, flags, refuse);
    return labelOfPlace({ scope, namespace, name }, refuse);
  }

  /** Sets and removes values, and keeps the hints in step. `addHints` is for a file that has none. */
  patch({ ciphertexts, hints }: Sealed, { remove = [] as string[], addHints = true } = {}): Patch {
    const whole = ciphertexts.get(WHOLE_SECRET);
    const entries = [...ciphertexts, ...remove.map((key) => [key, null] as const)];
    const spec: Patch = whole ? { data: whole } : { encryptedData: Object.fromEntries(entries) };
    const had = HINTS in this.annotations;
    const text = hintsAnnotation(new Map([...this.hints, ...hints].filter(([key]) => !remove.includes(key))));
    if (!had && !(addHints && text)) return { spec };
    const isLast = !text && Object.keys(this.annotations).length === 1;
    return { spec, metadata: { annotations: isLast ? null : { [HINTS]: text ?? null } } };
  }
}

export const isSealedSecret = ({ kind }: Manifest): boolean => kind === "SealedSecret";

/** A file's SealedSecrets, among whatever else it holds. */
export class SealedFile {
  readonly objects: SealedManifest[];
  readonly #all: Manifest[];

  static async read(path: string): Promise<SealedFile> {
    return SealedFile.from(await readSource(path));
  }

  /** Throws if it holds no SealedSecret. */
  static from(source: Source): SealedFile {
    const file = new SealedFile(source);
    if (file.objects.length === 0) throw new InputError(file.source.name, undefined, "there is no SealedSecret in it");
    return file;
  }

  constructor(readonly source: Source) {
    this.#all = parseManifests(source, { skipOthers: true });
    this.objects = this.#all.filter(isSealedSecret).map((manifest) => new SealedManifest(manifest));
  }

  /** The only one of that name, or without a name the only one. The namespace settles a tie. */
  choose(name: string | undefined, namespace: string | undefined): SealedManifest {
    const named = this.objects.filter((object) => !name || object.name === name);
    const [chosen, ...others] =
      named.length > 1 && namespace ? named.filter((object) => object.namespace === namespace) : named;
    if (chosen && others.length === 0) return chosen;
    const all = this.objects.map((object) => [object.namespace, object.name].filter(Boolean).join("/")).join(", ");
    const fault = chosen ? "several SealedSecrets fit" : "no SealedSecret fits";
    throw new InputError(this.source.name, undefined, `${fault}: it holds ${all}. Choose one with --name and -n`);
  }

  edited(patches: ReadonlyMap<SealedManifest, Patch>): Buffer {
    return editManifests(
      this.source,
      this.#all,
      new Map([...patches].map(([{ manifest }, patch]) => [manifest, patch])),
    );
  }
}
