// age identities, from where sops looks for them.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../../../formats/text.ts";
import { fileError } from "../../../manifests/files.ts";
import { Source } from "../../../manifests/source.ts";

export interface AgeIdentity {
  recipient: string;
  /** Nothing, if the armored age file is for someone else or is damaged. */
  open(armored: string): Promise<Buffer | undefined>;
}

export interface Identities {
  identities: AgeIdentity[];
  /** What could not be read, and why. */
  faults: string[];
}

export const IDENTITY = /AGE-SECRET-KEY-(?:PQ-)?1[0-9A-Z]{58}/g;

async function parse({ name, normalized }: Source, into: Identities): Promise<void> {
  const { armor, Decrypter, identityToRecipient } = await import("age-encryption");
  for (const [index, line] of normalized.split("\n").entries()) {
    for (const word of line.replace(/#.*/, "").match(/\S+/g) ?? []) {
      const recipient = await identityToRecipient(word).catch(() => undefined);
      if (recipient === undefined) {
        const what = word.startsWith("AGE-PLUGIN-") ? "needs an age plugin, and none is run" : "is not an age identity";
        into.faults.push(`line ${index + 1} of ${name} ${what}`);
        // An SSH key or an encrypted file would give one fault for each of its lines.
        if (word.startsWith("-----")) return;
        break;
      }
      const decrypter = new Decrypter();
      decrypter.addIdentity(word);
      const open = async (armored: string) => Buffer.from(await decrypter.decrypt(armor.decode(armored)));
      into.identities.push({ recipient, open: (armored) => open(armored).catch(() => undefined) });
    }
  }
}

/** The files that may hold identities. The last is sops' usual one, and need not exist. */
export function identityFiles(): string[] {
  const { SOPS_AGE_KEY_FILE: named, XDG_CONFIG_HOME: xdg, APPDATA: windows } = process.env;
  const usual = join(homedir(), process.platform === "darwin" ? "Library/Application Support" : ".config");
  const settings = (process.platform === "win32" ? windows : xdg) || usual;
  return [...(named ? [named] : []), join(settings, "sops/age/keys.txt")];
}

/** Those in `SOPS_AGE_KEY` and in `identityFiles`. One that is unusable does not hide the rest. */
export async function loadIdentities(moreFiles: string[] = []): Promise<Identities> {
  const loaded: Identities = { identities: [], faults: [] };
  const { SOPS_AGE_KEY: inline } = process.env;
  if (inline) await parse(new Source("SOPS_AGE_KEY", Buffer.from(inline)), loaded);
  const files = [...moreFiles, ...identityFiles()];
  for (const [index, path] of files.entries()) {
    // A variable that should name a file is sometimes given the key itself.
    const name = path.includes("AGE-SECRET-KEY-") ? "the key that was given in place of a file's name" : path;
    try {
      await parse(new Source(name, await readFile(path)), loaded);
    } catch (error) {
      const isUsual = index === files.length - 1;
      if (!isUsual) loaded.faults.push(name === path ? messageOf(fileError(name, error)) : `${name} is not read`);
    }
  }
  return loaded;
}
