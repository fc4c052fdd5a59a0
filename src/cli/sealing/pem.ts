/** The PEM blocks of a text whose label matches, rewritten cleanly: a paste may have indented or rewrapped them. */
export function pemBlocks(text: string, label: RegExp): string[] {
  return Array.from(text.matchAll(/-----BEGIN ([A-Z ]+)-----([^-]*)-----END \1-----/g))
    .filter(([, name = ""]) => label.test(name))
    .map(([, name = "", body = ""]) => {
      const lines = body.replace(/\s/g, "").replace(/.{1,64}/g, "$&\n");
      return `-----BEGIN ${name}-----\n${lines}-----END ${name}-----\n`;
    });
}
