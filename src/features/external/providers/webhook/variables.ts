// Keeps what a consumer writes from steering a store's templates to another secret.
import { Problem } from "../../../../problem.ts";
import type { Access } from "../../../../remote/connection.ts";
import type { WebhookConfig } from "./schema.ts";

/** Nothing that ends a string or a field in JSON, XML, a form or a JSONPath. */
const PLAIN = /^[\p{L}\p{N}_ ./:@+~-]*$/u;

/** Whether a template may read the variable, as a field or with `index`. */
function uses(templates: (string | undefined)[], name: string): boolean {
  const mention = new RegExp(`[."\`]${name}\\b`);
  const actionsIn = (text: string) =>
    text
      .split("{{")
      .slice(1)
      .map((part) => part.split("}}", 1).join(""));
  return templates.some((text = "") => text.includes("remoteRef") && actionsIn(text).some((one) => mention.test(one)));
}

const unescaped = ({ body, headers = {}, result }: WebhookConfig) => [
  body,
  result?.jsonPath,
  ...Object.values(headers),
];

/** A server may decode an escaped slash before it resolves the dots. */
export function checkDots(name: string, text: string): void {
  if (/(^|[/\\])\.\.?([/\\]|$)/.test(text)) throw new Problem("InvalidSpec", `the ${name} has a "." or ".." part.`);
}

export function checkVariables(config: WebhookConfig, access: Access, variables: Record<string, string>): void {
  for (const [name, text] of Object.entries(variables)) {
    if (uses([config.url], name)) checkDots(name, text);
    if (PLAIN.test(text) || access.mayRead("*") || !uses(unescaped(config), name)) continue;
    const cure = "Use only letters, digits, spaces and _./:@+~-";
    throw new Problem("Forbidden", `the ${name} is not escaped, so it could lead outside allowed-paths. ${cure}.`);
  }
}

/** A pushed value is the variable that its `remoteKey` names, so it would take the place of one of the others. */
export function checkValueName(config: WebhookConfig, remoteKey: string, others: readonly string[]): void {
  if (!others.includes(remoteKey) || !uses([config.url, ...unescaped(config)], remoteKey)) return;
  const cause = `the value would replace .remoteRef.${remoteKey} in the store's templates`;
  throw new Problem("InvalidSpec", `${cause}. Choose another remoteKey.`);
}
