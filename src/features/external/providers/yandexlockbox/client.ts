import * as z from "zod";
import { canonical, dig, jsonOf, mapValues, objectOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import type { Reply } from "../../../../remote/http.ts";
import { strings } from "../../../../remote/references.ts";
import type { Provider, RemoteSecret } from "../provider.ts";
import { openLockbox } from "./login.ts";
import { NO_CREATION, type LockboxConfig } from "./schema.ts";

const entry = z.object({ key: z.string(), textValue: z.string().optional(), binaryValue: z.string().default("") });
type Entry = z.infer<typeof entry>;

const byIdReply = z.object({ versionId: z.string(), entries: z.array(entry).default([]) });
/** This reply does not tell text from bytes. */
const byNameReply = z.object({ versionId: z.string(), entries: strings.default({}) }).transform(({ entries }) => ({
  entries: Object.entries(entries).map(([key, binaryValue]): Entry => ({ key, binaryValue })),
}));

/** 5 is gRPC's NOT_FOUND. */
const isAbsent = ({ status, body }: Reply) => status === 404 && dig(body, "code") === "5";

function secretOf(entries: Entry[]): RemoteSecret {
  const byKey = new Map(entries.map((each) => [each.key, each]));
  const values = mapValues(byKey, ({ textValue, binaryValue }) =>
    textValue === undefined ? Buffer.from(binaryValue, "base64") : Buffer.from(textValue),
  );
  const spelt = () => mapValues(byKey, ({ textValue, binaryValue }) => jsonOf(textValue ?? binaryValue));
  return {
    whole: () => Buffer.from(canonical(objectOf(spelt()), true)),
    property: (name) => values.get(name),
    fields: () => new Map(values),
  };
}

export async function connectLockbox(config: LockboxConfig, connection: Connection): Promise<Provider> {
  const folder = config.fetching?.byName?.folderID;
  if (config.fetching && (folder === undefined ? !config.fetching.byID : !folder))
    throw new Problem("InvalidSpec", "fetching needs byID, or byName with a folderID.");
  const service = await openLockbox(config, connection);

  function locate(key: string): string {
    if (folder ? key : /^[\w-]+$/.test(key)) return key;
    throw new Problem("InvalidSpec", "the key must be a secret's ID, or with fetching.byName its name.");
  }

  return {
    creation: { refused: NO_CREATION },
    locate,
    locatePattern: (pattern) => pattern,
    validate: () => service.token().then(() => true),
    async read(key, { version }) {
      const query = { versionId: version || undefined };
      const named = { ...query, "folderAndName.folderId": folder, "folderAndName.secretName": locate(key) };
      const call = folder
        ? { name: "GetPayloadEx", path: "/lockbox/v1/secrets:getEx", query: named }
        : { name: "GetPayload", path: `/lockbox/v1/secrets/${key}/payload`, query };
      const needs = "the role lockbox.payloadViewer, and kms.keys.encrypterDecrypter on any KMS key of the secret";
      const shape: z.ZodType<{ entries: Entry[] }> = folder ? byNameReply : byIdReply;
      const payload = await service.lookUp({ ...call, needs }, shape, isAbsent);
      return payload && secretOf(payload.entries);
    },
  };
}
