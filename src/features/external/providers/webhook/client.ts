import type { Connection } from "../../../../remote/connection.ts";
import { lastValue } from "../edits.ts";
import type { Provider, RemoteSecret } from "../provider.ts";
import { openWebhook, type Variables } from "./request.ts";
import { fieldsIn, nothingSelected, valueIn } from "./result.ts";
import { NO_CREATION, type WebhookConfig } from "./schema.ts";
import { checkDots, checkValueName, checkVariables } from "./variables.ts";

/** The answers to a GET of a URL that only takes pushes. */
const TAKES_NO_GET = [400, 405, 501];

export async function connectWebhook(config: WebhookConfig, connection: Connection): Promise<Provider> {
  const { fill, send } = await openWebhook(config, connection);
  const { namespace, owner, trusted } = connection.access;

  async function secretIn(reply: Buffer, variables: Variables): Promise<RemoteSecret> {
    const path = (await fill("result.jsonPath", config.result?.jsonPath ?? "", variables)).toString();
    return {
      whole() {
        const value = valueIn(reply, path);
        if (!value) throw nothingSelected();
        return value;
      },
      property: () => valueIn(reply, path),
      fields: () => fieldsIn(reply, path),
    };
  }

  function holds(secret: RemoteSecret | undefined, value: Buffer): boolean {
    try {
      return secret?.whole().equals(value) ?? false;
    } catch {
      // The reply has no value where a read would look for one.
      return false;
    }
  }

  return {
    readsByProperty: true,
    sharesNoReads: true,
    keepsNoMarks: true,
    ignoresProperty: true,
    existsAsWhole: true,
    creation: { refused: NO_CREATION },
    countsAsDeleted: ({ onlyProperty }) => !onlyProperty,
    locate(key) {
      checkDots("key", key);
      return key;
    },
    validate: () => Promise.resolve(false),
    async read(key, { version = "", property = "" }) {
      checkVariables(config, connection.access, { key, version, property });
      const variables = { key, version, property, namespace };
      const method = config.method || "GET";
      const changesNothing = ["GET", "POST"].includes(method);
      const reply = await send({ method, variables, body: config.body || undefined, changesNothing, expected: [404] });
      return reply.status === 404 ? undefined : secretIn(reply.bytes, variables);
    },
    async open(remoteKey) {
      checkVariables(config, connection.access, { key: remoteKey, remoteKey });
      const variables = { key: remoteKey, remoteKey, version: "", property: "", namespace };
      // With a method of its own, the store would take a read for a push.
      const reply = config.method
        ? undefined
        : await send({
            method: "GET",
            variables,
            body: undefined,
            changesNothing: true,
            expected: [404, ...TAKES_NO_GET],
          });
      const current = reply && reply.status < 300 ? await secretIn(reply.bytes, variables) : undefined;
      const write = async (method: string, more: Variables, body: string | Buffer | undefined, expected: number[]) =>
        Boolean(await send({ method, variables: { ...variables, ...more }, body, changesNothing: false, expected }));
      return {
        // A URL that only takes pushes may answer a GET with 404, so that is no reason to leave out a removal.
        holder: "stranger",
        isUnknown: !reply || TAKES_NO_GET.includes(reply.status),
        has: () => current !== undefined,
        read: () => current,
        identity: () => Promise.resolve(JSON.stringify([config.url, trusted ? owner.name : namespace, remoteKey])),
        put(pushes) {
          const value = lastValue(pushes);
          if (holds(current, value)) return undefined;
          const secretKey = pushes.at(-1)?.secretKey;
          checkVariables(config, connection.access, { secretKey: secretKey ?? "" });
          checkValueName(config, remoteKey, [...Object.keys(variables), "secretKey"]);
          const more = { ...(secretKey && { secretKey }), [remoteKey]: value };
          return () => write(config.method || "POST", more, config.body || value, []);
        },
        remove: () => write("DELETE", {}, undefined, [404]),
      };
    },
  };
}
