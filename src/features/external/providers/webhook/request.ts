// Renders a webhook's templates into one request, and sends it.
import { unescape } from "node:querystring";
import { mapValues } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import { RequestRefused, type Connection } from "../../../../remote/connection.ts";
import type { Reply } from "../../../../remote/http.ts";
import { Service, succeeded } from "../../../../remote/service.ts";
import { render } from "../../../../template/render.ts";
import type { WebhookConfig } from "./schema.ts";

/** What the templates see as `.remoteRef`. */
export type Variables = Record<string, string | Buffer>;

interface Sending {
  method: string;
  variables: Variables;
  /** A template, or the bytes themselves. */
  body: string | Buffer | undefined;
  changesNothing: boolean;
  /** Statuses that are answers, and not failures. */
  expected: number[];
}

/** As Go's `url.QueryEscape`. */
const queryEscaped = (value: string | Buffer) =>
  Buffer.from(value)
    .toString("latin1")
    .replace(/[^\w.~-]/g, (byte) =>
      byte === " " ? "+" : `%${Buffer.from(byte, "latin1").toString("hex").toUpperCase()}`,
    );

/** The path is kept as it was rendered. A URL parser would resolve its dots. */
function splitUrl(rendered: string) {
  const [, start = "", rest = ""] = /^(\w+:\/\/[^/?#\\]*)([^#]*)/.exec(rendered.trim()) ?? [];
  if (!URL.canParse(start) || !/^https?:/i.test(start))
    throw new Problem("InvalidSpec", "url does not render to an http:// or https:// URL.");
  const { origin, username, password } = new URL(start);
  const user = (username || password) && Buffer.from(unescape(`${username}:${password}`)).toString("base64");
  return { origin, user, path: rest.replace(/^\/?/, "/").replace(/[^!-~]+/g, encodeURIComponent) };
}

export async function openWebhook(config: WebhookConfig, connection: Connection) {
  const { access } = connection;
  const secrets = new Map<string, Map<string, Buffer>>();
  for (const { name, secretRef } of config.secrets ?? []) {
    const data = await access.labelledSecret(secretRef, "external-secrets.io/type", "webhook");
    secrets.set(name, new Map([...(secrets.get(name) ?? []), ...data]));
  }
  const tls = { ca: await access.certificates(config) };
  // A ClusterSecretStore may read each consumer's own Secrets.
  const credentials = [...secrets.values()].map((data) => [...mapValues(data, (value) => value.toString("base64"))]);
  const identity = [access.trusted || access.namespace, config.headers, credentials];

  async function fill(name: string, template: string, variables: Variables, escape?: typeof queryEscaped) {
    const remoteRef = mapValues(Object.entries(variables), (value) => Buffer.from(escape?.(value) ?? value));
    const data = new Map([["remoteRef", remoteRef], ...secrets]);
    return (await render(template, data, { name, dialect: "external", strict: false })).output;
  }

  async function send({ method, variables, body, changesNothing, expected }: Sending): Promise<Reply> {
    const { origin, user, path } = splitUrl((await fill("url", config.url, variables, queryEscaped)).toString());
    const headers: Record<string, string> = { accept: "*/*", ...(user && { authorization: `Basic ${user}` }) };
    for (const [name, template] of Object.entries(config.headers ?? {}))
      headers[name.toLowerCase()] = (await fill(`headers.${name}`, template, variables)).toString("latin1").trim();
    const bytes = typeof body === "string" ? await fill("body", body, variables) : body;
    const call = { name: "HTTPRequest", method, path, headers, body: bytes, changesNothing };
    try {
      const settings = { provider: "webhook", title: "the webhook", url: origin, tls, identity, logIn: "" };
      const service = new Service(settings, connection);
      const reply = await service.send(call);
      if (succeeded(reply) || expected.includes(reply.status)) return reply;
      throw service.failure({ name: `the ${method}` }, reply);
    } catch (error) {
      // A host that a template made may hold a credential.
      if (!(error instanceof Problem) || config.url.includes(new URL(origin).hostname)) throw error;
      const message = error.message.replaceAll(new URL(origin).hostname, "(rendered host)");
      throw new (error instanceof RequestRefused ? RequestRefused : Problem)(error.reason, message);
    }
  }

  return { fill, send };
}
