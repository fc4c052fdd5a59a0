const ALPHABETS = { standard: /^[A-Za-z0-9+/]*={0,2}$/, url: /^[\w-]*={0,2}$/ };

/** Reads padded base64, with line breaks allowed. Returns nothing for other text, where Node would skip characters. */
export function decodeBase64(text: string, alphabet: keyof typeof ALPHABETS = "standard"): Buffer | undefined {
  const compact = text.replace(/[\r\n]/g, "");
  return compact.length % 4 === 0 && ALPHABETS[alphabet].test(compact) ? Buffer.from(compact, "base64") : undefined;
}
