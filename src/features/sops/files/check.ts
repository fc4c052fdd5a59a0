// What `sealwright check` finds in SOPS files.
import { error, warning, type Finding, type Remark } from "../../../inspect/finding.ts";
import { isHarmless } from "../../../inspect/plaintext.ts";
import { cached } from "../../../kube/cached.ts";
import { InputError } from "../../../manifests/error.ts";
import type { Manifest } from "../../../manifests/manifest.ts";
import { isIgnoredByGit } from "../../../manifests/repository.ts";
import { isSecret } from "../../../manifests/secret.ts";
import type { Source } from "../../../manifests/source.ts";
import type { Node } from "../../../manifests/tree.ts";
import { Problem, type Path } from "../../../problem.ts";
import { looksEncrypted, parseCiphertext } from "../format/cipher.ts";
import type { Recipient } from "../format/metadata.ts";
import { ciphertextAt, decryptAt, describePath, keysOf } from "../format/values.ts";
import { openDataKey } from "../keys/data-key.ts";
import { IDENTITY } from "../keys/identities.ts";
import { isSameKey, shortName } from "../keys/names.ts";
import { ownKeys } from "../keys/own-keys.ts";
import { whyNotText } from "../templates.ts";
import { checkSopsSecret } from "./check-sops-secret.ts";
import { wantedRecipients } from "./config.ts";
import { isSopsSecret } from "./secrets.ts";
import { documentsOf, hasSopsEntry, JOINED, SopsFile, WRONG_MAC, type Leaf } from "./sops-file.ts";

const ARMOR =
  /^\s*-----BEGIN AGE ENCRYPTED FILE-----\n([\w+/]{64}\n){3,}([\w+/=]{4}){1,16}\n-----END AGE ENCRYPTED FILE-----\s*$/;

const keys = cached(() => ownKeys({ onlyListed: true }));

const at = (document: Manifest, { path, ...remark }: Remark): Finding => ({
  file: document.source.name,
  line: document.line(path),
  ...remark,
});

export async function checkSource(source: Source): Promise<Finding[]> {
  const isPiped = /^(<stdin>$|\/dev\/(stdin|fd))/.test(source.name);
  const findings = await identitiesIn(source, isPiped);
  if (!source.text.includes("ENC[AES256_GCM") || !(isPiped || /\.(ya?ml|json)$/i.test(source.name))) return findings;

  const documents = documentsOf(source);
  const files = SopsFile.allIn(documents);
  for (const document of documents) {
    const remarks = hasSopsEntry(document) ? checkSopsSecret(document) : strayCiphertext(document.root, []).slice(0, 1);
    findings.push(...[...remarks].map((remark) => at(document, remark)));
  }
  // What is piped in is usually kustomize's output: it has no path, joins files, and has lost the order that the MAC covers.
  const stray = files[0] && !isPiped ? documents.find((each) => !files[0]?.documents.includes(each)) : undefined;
  if (stray) findings.push(at(stray, warning("invalid", [], JOINED)));
  for (const file of files) {
    const faults = [
      ...file.leaves.flatMap((leaf) => [...checkLeaf(leaf)].map((remark) => at(leaf.document, remark))),
      ...[...checkEntry(file)].map((remark) => at(file.first, remark)),
    ];
    findings.push(...faults, ...(isPiped ? [] : await checkRecipients(file)));
    if (!isPiped && !faults.some(({ rule }) => rule === "damaged-ciphertext")) findings.push(...(await checkMac(file)));
  }
  return findings;
}

async function identitiesIn(source: Source, isPiped: boolean): Promise<Finding[]> {
  const lines = Array.from(source.text.matchAll(IDENTITY), ({ index }) => source.lineAt(index));
  if (lines.length === 0 || (!isPiped && (await isIgnoredByGit(source.name)))) return [];
  const message =
    "this is an age identity, which opens every file encrypted for it. Remove it, and replace it if it was pushed";
  return lines.map((line) => ({ file: source.name, line, severity: "error", rule: "private-key", message }));
}

function strayCiphertext(node: Node, path: Path): Remark[] {
  if (node.kind === "sequence") return node.items.flatMap((item, index) => strayCiphertext(item, [...path, index]));
  if (node.kind === "mapping") {
    // An item of a List has an entry of its own.
    if (path.length > 0 && node.entries.has("sops")) return [];
    return [...node.entries].flatMap(([key, { value }]) => strayCiphertext(value, [...path, key]));
  }
  const message = "this is SOPS ciphertext, and the document's sops entry is missing or cut short. Restore it from Git";
  return looksEncrypted(node.text) ? [error("damaged-ciphertext", path, message)] : [];
}

function* checkLeaf({ document, path, node, encrypted }: Leaf): Generator<Remark> {
  const place = describePath(path);
  const isValue =
    (isSecret(document) && /^(data|stringData)$/.test(keysOf(path.slice(0, -1)).join())) ||
    (isSopsSecret(document) && /^spec,secretTemplates,(data|stringData)$/.test(keysOf(path.slice(0, -1)).join()));
  if (!encrypted) {
    if (looksEncrypted(node.text))
      yield error(
        "damaged-ciphertext",
        path,
        `${place} is ciphertext where the file's rule wants none, so it is never decrypted`,
      );
    else if (isValue && !isHarmless(String(path.at(-1)), node.text, path.at(-2) === "data"))
      yield error(
        "plaintext-secret",
        path,
        `the file's rule leaves ${place} unencrypted. Encrypt it with a rule that covers it`,
      );
    return;
  }
  try {
    const type = ciphertextAt(path, node.text)?.type ?? "str";
    const why = isValue ? whyNotText(type) : undefined;
    if (why) yield error("invalid", path, `${place} ${why}`);
  } catch (failure) {
    if (!(failure instanceof Problem)) throw failure;
    yield error(looksEncrypted(node.text) ? "damaged-ciphertext" : "plaintext-secret", path, failure.message);
  }
}

function* checkEntry({ metadata, first, leaves }: SopsFile): Generator<Remark> {
  const damaged = (field: string, what: string) =>
    error("damaged-ciphertext", ["sops", field], `${what} is missing, cut short or damaged. Restore it from Git`);
  if (!parseCiphertext(metadata.mac)) yield damaged("mac", "sops.mac");
  if (!metadata.lastModified) yield damaged("lastmodified", "sops.lastmodified");
  for (const { source, name, enc } of metadata.groups.flat())
    if (source === "age" ? !ARMOR.test(enc) : !enc) yield damaged(source, `the data key for ${shortName(name)}`);

  // ksops decrypts a file before anything reads it. Flux and kubectl must know the object first.
  const isObject = ["apiVersion", "kind", "metadata"].every((field) => first.node([field]));
  const hidden = leaves.find(
    ({ document, path, encrypted }) =>
      document === first && encrypted && /^(apiVersion|kind|metadata\.name(space)?)$/.test(path.join(".")),
  );
  const cure = "Encrypt only its values: --encrypted-regex '^(data|stringData)$'";
  if (isObject && hidden)
    yield warning(
      "invalid",
      hidden.path,
      `${hidden.path.join(".")} is encrypted, so Flux and kubectl cannot read the object. ${cure}`,
    );
}

async function checkRecipients({ first, metadata }: SopsFile): Promise<Finding[]> {
  const found = (message: string) => [at(first, error("recipients", ["sops"], message))];
  const wanted = await wantedRecipients(first.source.name).catch((failure: unknown) => {
    if (failure instanceof InputError) return failure;
    throw failure;
  });
  if (wanted instanceof InputError) return found(`its recipients cannot be compared: ${wanted.message}`);
  if (!wanted) return [];
  const isSame = (name: string, recipient: Recipient) =>
    recipient.source === "pgp" ? name.replaceAll(" ", "") === recipient.name : isSameKey(name, recipient);
  const differences = Array.from({ length: Math.max(wanted.groups.length, metadata.groups.length) }, (_, index) => {
    const [names, recipients] = [wanted.groups[index] ?? [], metadata.groups[index] ?? []];
    const lacking = names.filter((name) => !recipients.some((recipient) => isSame(name, recipient)));
    const extra = recipients.filter((recipient) => !names.some((name) => isSame(name, recipient)));
    return [
      ...lacking.map((name) => `lacks ${shortName(name)}`),
      ...extra.map(({ name }) => `also has ${shortName(name)}`),
    ];
  }).flat();
  if (differences.length === 0) return [];
  return found(
    `its recipients differ from ${wanted.config}: it ${differences.join(", and ")}. Run: sops updatekeys FILE`,
  );
}

/** Finds nothing if no key fits. */
async function checkMac(file: SopsFile): Promise<Finding[]> {
  const { first, metadata, leaves } = file;
  const opened = await openDataKey(metadata, await keys()).catch((failure: unknown) => {
    if (failure instanceof Problem) return failure;
    throw failure;
  });
  if (opened instanceof Problem)
    return opened.reason === "NoKeyFits"
      ? []
      : [at(first, warning("mac", ["sops"], `the MAC was not verified: ${opened.message}`))];
  const encrypted = leaves.filter((leaf) => leaf.encrypted && leaf.node.text !== "");
  // A plain value has been reported already, and has no place in a MAC.
  if (!encrypted.every(({ node }) => looksEncrypted(node.text))) return [];
  const broken = encrypted.flatMap(({ document, path, node }) => {
    try {
      decryptAt(path, node.text, opened.key);
      return [];
    } catch (failure) {
      if (failure instanceof Problem) return at(document, error("damaged-ciphertext", path, failure.message));
      throw failure;
    }
  });
  if (broken.length > 0 || file.hasMacOf(file.decryptLeaves(opened.key), opened.key)) return broken;
  return [at(first, error("mac", ["sops", "mac"], WRONG_MAC))];
}
