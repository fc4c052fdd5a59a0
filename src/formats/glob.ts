/** `*` is any run of characters, `?` any one, and a backslash escapes. It backtracks to the last star only. */
export function matchesGlob(glob: string, text: string): boolean {
  const tokens = glob.match(/\\.|./gsu) ?? [];
  const characters = Array.from(text);
  let star: { token: number; character: number } | undefined;
  let token = 0;
  for (let character = 0; character < characters.length;) {
    const wanted = tokens[token];
    if (wanted === "*") star = { token: ++token, character };
    else if (wanted === "?" || wanted?.replace(/^\\(?=.)/s, "") === characters[character]) {
      token++;
      character++;
    } else if (star) [token, character] = [star.token, ++star.character];
    else return false;
  }
  return tokens.slice(token).every((left) => left === "*");
}

/** A pattern is a name, or a prefix followed by `*`. It is for lists that grant access, where a glob would grant more. */
export const matchesPrefix = (pattern: string, name: string): boolean =>
  pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
