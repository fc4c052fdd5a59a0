// `set`, `unset` and `unseal` on a SOPS file.
import { editValues, type Change } from "../../features/sops/files/edit.ts";
import { changesToSet, keysIn, placesOf, secretsIn, textIn } from "../../features/sops/files/secrets.ts";
import { asInputError, SopsFile, within } from "../../features/sops/files/sops-file.ts";
import { describePath } from "../../features/sops/format/values.ts";
import { openDataKey } from "../../features/sops/keys/data-key.ts";
import { ownKeys } from "../../features/sops/keys/own-keys.ts";
import { childOf, contentAt } from "../../features/sops/templates.ts";
import { InputError } from "../../manifests/error.ts";
import type { Manifest } from "../../manifests/manifest.ts";
import type { Source } from "../../manifests/source.ts";
import { editFile } from "../../manifests/write.ts";
import { Problem, type Path } from "../../problem.ts";
import { note } from "../terminal.ts";

interface Choice {
  name?: string | undefined;
  namespace?: string | undefined;
  identity?: string | undefined;
}

type Opened = Awaited<ReturnType<typeof open>>;

/** Unwraps the data key and verifies the MAC. */
async function open(source: Source, { identity }: Choice) {
  if (/^(sops_mac=|\[sops\]$)/m.test(source.text))
    throw new InputError(source.name, undefined, "SOPS files in the .env and .ini formats are not read. Use sops");
  const file = SopsFile.from(source);
  if (!file)
    throw new InputError(source.name, undefined, "its sops entry is missing or cut short. Restore it from Git");
  const { key } = await openDataKey(file.metadata, await ownKeys({ identity })).catch((error: unknown) => {
    throw error instanceof Problem ? asInputError(file.first, error) : error;
  });
  const trees = file.open(key);
  return { file, key, trees, secrets: secretsIn(trees) };
}

/** The only one of that name, or without a name the only one. The namespace settles a tie. */
function choose<T extends Choice>(source: Source, noun: string, all: T[], { name, namespace }: Choice): T {
  const named = all.filter((each) => !name || each.name === name);
  const [chosen, ...others] =
    named.length > 1 && namespace ? named.filter((each) => each.namespace === namespace) : named;
  if (chosen && others.length === 0) return chosen;
  const names = all.map((each) =>
    describePath([[each.namespace, each.name ?? "one with no name"].filter(Boolean).join("/")]),
  );
  const fault = chosen ? `several ${noun}s fit` : `no ${noun} fits`;
  throw new InputError(source.name, undefined, `${fault}: it holds ${names.join(", ")}. Choose one with --name and -n`);
}

/** A JSON pointer such as /db/password, or a top-level key. A step into a list counts the items that are not comments. */
function pathOf(document: Manifest, key: string): Path {
  const steps = key.startsWith("/") ? key.slice(1).split("/") : [key];
  const path: (string | number)[] = [];
  for (const step of steps.map((each) => each.replaceAll("~1", "/").replaceAll("~0", "~"))) {
    const node = document.node(path);
    const items = node?.kind === "sequence" ? [...node.items.entries()] : undefined;
    const index = items?.filter(([, item]) => !(item.kind === "scalar" && item.text.endsWith(",type:comment]")))[
      Number(step || NaN)
    ]?.[0];
    if (items && index === undefined)
      throw document.error(path, `${describePath(path)} is a list, and has no item ${step}`);
    path.push(index ?? step);
  }
  if (path[0] === "sops") throw document.error(path, "the sops entry holds no values. Manage its keys with sops");
  if ((document.node(path)?.kind ?? "scalar") === "scalar") return path;
  throw document.error(path, `${key} is a mapping or a list. Name one value in it`);
}

/** What a key on the command line stands for: a key of a Secret, or else a place in a document. */
function locate({ file, trees, secrets }: Opened, key: string, choice: Choice) {
  const { source } = file.first;
  if (secrets.length > 0 && !key.startsWith("/")) {
    const secret = choose(source, "Secret", secrets, choice);
    return {
      document: secret.document,
      places: placesOf(secret, key),
      toSet: (value: Buffer) => changesToSet(secret, file.metadata.rule, key, value),
      absent: () =>
        secret.document.error(
          secret.path,
          `it has no key ${key}. It has: ${
            keysIn(secret)
              .map((each) => describePath([each]))
              .join(", ") || "none"
          }`,
        ),
    };
  }
  const documents = [...trees].map(([document, tree]) => ({
    document,
    name: textIn(tree, "metadata", "name"),
    namespace: textIn(tree, "metadata", "namespace"),
  }));
  const { document } = choose(source, "document", documents, choice);
  const path = pathOf(document, key);
  return {
    document,
    places: document.node(path) ? [path] : [],
    toSet: (value: Buffer): Change[] => [{ path, value }],
    absent: () => document.error(path, `it has no value at ${key}`),
  };
}

export async function set(
  source: Source,
  key: string,
  choice: Choice,
  readValue: () => Promise<Buffer>,
): Promise<void> {
  const edit = (opened: Opened, value: Buffer) => {
    const { document, places, toSet } = locate(opened, key, choice);
    return { existed: places.length > 0, bytes: editValues(opened.file, opened.key, document, toSet(value)) };
  };
  // All that can fail does so before the user is asked for a value.
  const before = await open(source, choice);
  const { existed } = edit(before, Buffer.from("trial"));
  const value = await readValue();
  // The file may have been saved again while we waited for the value.
  await editFile(
    source.name,
    async (now) => edit(now.text === source.text ? before : await open(now, choice), value).bytes,
  );
  note(`${existed ? "Changed" : "Added"} ${key} in ${source.name}`);
}

/** Resolves with the file's new bytes. */
export async function unset(source: Source, key: string, choice: Choice): Promise<Buffer> {
  const opened = await open(source, choice);
  const { document, places, absent } = locate(opened, key, choice);
  if (places.length === 0) throw absent();
  return editValues(
    opened.file,
    opened.key,
    document,
    places.map((path) => ({ path, value: null })),
  );
}

/** The Secrets that a file stands for, or for a key that is no Secret's the bytes of that value. */
export async function unseal(source: Source, choice: Choice & { key?: string | undefined }) {
  const opened = await open(source, choice);
  const { key, namespace: fallback } = choice;
  if (key !== undefined && (key.startsWith("/") || opened.secrets.length === 0)) {
    const { document, places, absent } = locate(opened, key, choice);
    const value = places[0] && childOf(opened.trees.get(document), places[0]);
    if (value && "bytes" in value) return value.bytes;
    throw absent();
  }
  const secrets = opened.secrets.filter(({ name }) => !choice.name || name === choice.name);
  if (secrets.length === 0) {
    const cure = choice.name ? "of that name in it" : "in it. Print one value with --key, or all with sops decrypt";
    throw new InputError(source.name, undefined, `there is no Secret or SopsSecret ${cure}`);
  }
  return secrets.map(({ kind, name, namespace = fallback, document, tree, path }) => {
    const { type, data, ...marks } = within(document, () => contentAt(tree, path, kind));
    const present = Object.entries(marks).filter(([, fields]) => Object.keys(fields).length > 0);
    return {
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name, namespace, ...Object.fromEntries(present) },
      type,
      immutable: (kind === "Secret" && textIn(tree, "immutable") === "True") || undefined,
      data: Object.fromEntries([...data].map(([each, value]) => [each, value.toString("base64")])),
    };
  });
}
