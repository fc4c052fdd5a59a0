// Unwraps a data key with a key service, as this process's own identity.
import { readFile } from "node:fs/promises";
import { Problem } from "../../../problem.ts";
import type { Kms } from "../../../remote/kms/kms.ts";
import type { Recipient } from "../format/metadata.ts";
import { partsOf, type KeySource } from "./names.ts";

export type ServiceRecipient = Recipient & { source: Exclude<KeySource, "age"> };

const MAX_CLIENTS = 256;
const clients = new Map<string, Kms>();

/** Whether it names a key of a service, in a form that can be used. */
export const isService = (recipient: Recipient): recipient is ServiceRecipient =>
  recipient.source !== "age" &&
  recipient.source !== "pgp" &&
  recipient.source !== "hckms" &&
  partsOf(recipient.source, recipient.name) !== undefined;

/** sops takes the credentials themselves from this variable, or the name of their file. */
async function googleCredentials(): Promise<Buffer | undefined> {
  const { GOOGLE_CREDENTIALS: given } = process.env;
  if (!given || given.trimStart().startsWith("{")) return given ? Buffer.from(given) : undefined;
  return readFile(given).catch(() => {
    throw new Problem("InvalidCredentials", "the file in GOOGLE_CREDENTIALS cannot be read.");
  });
}

async function connect({ source, name }: ServiceRecipient): Promise<Kms> {
  const [first = "", second = "", third = ""] = partsOf(source, name) ?? [];
  switch (source) {
    case "kms":
      return (await import("../../../remote/kms/aws.ts")).awsKms({ keyID: first, role: second, onlyThisKey: true });
    case "gcp_kms":
      return (await import("../../../remote/kms/gcp.ts")).gcpKms({ name }, await googleCredentials());
    case "azure_kv":
      return (await import("../../../remote/kms/azure.ts")).azureKms({ vaultUrl: first, name: second, version: third });
    case "hc_vault":
      return (await import("../../../remote/kms/transit.ts")).transitKms({
        address: first,
        enginePath: second,
        name: third,
      });
  }
}

/** The caller must have decided that this key may be asked. Nothing, if the service says that the key did not wrap it. */
export async function askService(recipient: ServiceRecipient): Promise<Buffer | undefined> {
  const { source, name, enc, context } = recipient;
  const client = clients.get(name) ?? (await connect(recipient));
  if (clients.size >= MAX_CLIENTS) clients.clear();
  clients.set(name, client);
  return client.unwrap(Buffer.from(enc, source === "hc_vault" ? "utf8" : "base64"), context ?? undefined);
}
