// Files in age's format. The library is loaded only when one is made or read.

/** Judges the form alone. `encryptWithAge` also checks the checksum. */
export const isAgeRecipient = (text: string): boolean => /^age1[a-z\d]{58,}$/.test(text);

/** Gives age's text form. Rejects if a recipient is not an age public key. */
export async function encryptWithAge(plain: string | Uint8Array, recipients: readonly string[]): Promise<string> {
  const { armor, Encrypter } = await import("age-encryption");
  const encrypter = new Encrypter();
  for (const recipient of recipients) encrypter.addRecipient(recipient);
  return armor.encode(await encrypter.encrypt(plain));
}

/** Takes the text form or the binary one. Resolves with nothing if it is damaged, or none of the identities opens it. */
export async function decryptWithAge(file: string | Uint8Array, identities: readonly string[]) {
  const { armor, Decrypter } = await import("age-encryption");
  try {
    const decrypter = new Decrypter();
    for (const identity of identities) decrypter.addIdentity(identity);
    return Buffer.from(await decrypter.decrypt(typeof file === "string" ? armor.decode(file) : file));
  } catch {
    return undefined;
  }
}

/** The first recipient that cannot be encrypted to, as after a typing mistake. */
export async function faultyRecipient(recipients: readonly string[]): Promise<string | undefined> {
  for (const recipient of recipients) if (!(await encryptWithAge("", [recipient]).catch(() => ""))) return recipient;
  return undefined;
}
