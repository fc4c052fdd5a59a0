import { HINTS } from "../../features/sealed/hints.ts";
import { isSealedSecret, SealedManifest } from "../../features/sealed/manifest.ts";
import { WHOLE_SECRET } from "../../features/sealed/schema.ts";
import { editManifests, type Patch } from "../../manifests/edit.ts";
import { InputError } from "../../manifests/error.ts";
import { readSource } from "../../manifests/files.ts";
import { parseManifests, type Manifest } from "../../manifests/manifest.ts";
import type { Source } from "../../manifests/source.ts";
import type { ConnectionFlags } from "../connection.ts";
import { chooseNamespace, hintsAnnotation, labelOfPlace, type Sealed } from "./sealer.ts";

/** The label for values that are added to it. */
export async function labelForNewValues(object: SealedManifest, flags: ConnectionFlags): Promise<string> {
  if (object.spec.data)
    throw object.manifest.error(["spec", "data"], "spec.data is one ciphertext for all keys. Seal the Secret anew");
  const { scope, name, refuse } = object;
  const known = flags.namespace ? object.statedNamespace : object.namespace;
  const namespace = scope === "cluster-wide" ? undefined : await chooseNamespace(known, flags, refuse);
  return labelOfPlace({ scope, namespace, name }, refuse);
}

/** Sets and removes values, and keeps the hints in step. `addHints` is for a file that has none. */
export function patchFor(
  object: SealedManifest,
  { ciphertexts, hints }: Sealed,
  { remove = [] as string[], addHints = true } = {},
): Patch {
  const whole = ciphertexts.get(WHOLE_SECRET);
  const entries = [...ciphertexts, ...remove.map((key) => [key, null] as const)];
  const spec: Patch = whole ? { data: whole } : { encryptedData: Object.fromEntries(entries) };
  const had = HINTS in object.annotations;
  const text = hintsAnnotation(new Map([...object.hints, ...hints].filter(([key]) => !remove.includes(key))));
  if (!had && !(addHints && text)) return { spec };
  const isLast = !text && Object.keys(object.annotations).length === 1;
  return { spec, metadata: { annotations: isLast ? null : { [HINTS]: text ?? null } } };
}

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
