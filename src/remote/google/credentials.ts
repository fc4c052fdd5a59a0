// Google's credential files, and where a process finds its own credentials.
import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod";
import { parseNearlyJson } from "../../formats/json.ts";
import { Problem } from "../../problem.ts";
import { nowInSeconds, rsaKey, signJwt } from "../jwt.ts";

export const METADATA_HEADERS = { "metadata-flavor": "Google" };
export const TOKEN_PATH = "/computeMetadata/v1/instance/service-accounts/default/token";

export const metadataServer = (): string => `http://${process.env.GCE_METADATA_HOST || "metadata.google.internal"}`;

const tokenUri = z.string().default("https://oauth2.googleapis.com/token");

export const serviceAccountKey = z.object({
  type: z.literal("service_account"),
  client_email: z.string(),
  private_key: z.string(),
  private_key_id: z.string().optional(),
  token_uri: tokenUri,
});

export const keyFile = z.discriminatedUnion("type", [
  serviceAccountKey,
  z.object({
    type: z.literal("authorized_user"),
    client_id: z.string(),
    client_secret: z.string(),
    refresh_token: z.string(),
    token_uri: tokenUri,
  }),
]);
export type KeyFile = z.infer<typeof keyFile>;

/** @param complaint the message for a file of another shape. The parser's own would quote the file. */
export function parseFile<File>(shape: z.ZodType<File>, bytes: Buffer, complaint: string): File {
  const parsed = shape.safeParse(JSON.parse(parseNearlyJson(bytes) ?? "null"));
  if (parsed.success) return parsed.data;
  throw new Problem("InvalidSpec", complaint);
}

export const signWithKey = (key: z.infer<typeof serviceAccountKey>, claims: object): string =>
  signJwt(rsaKey(key.private_key, "the Google key's private_key"), claims, { kid: key.private_key_id });

/** The form that the file's `token_uri` trades for an access token. */
export function grantOf(file: KeyFile, scope: string): Record<string, string> {
  if (file.type === "authorized_user") {
    const { client_id, client_secret, refresh_token } = file;
    return { grant_type: "refresh_token", client_id, client_secret, refresh_token };
  }
  const iat = nowInSeconds();
  const assertion = signWithKey(file, { iss: file.client_email, scope, aud: file.token_uri, iat, exp: iat + 3600 });
  return { grant_type: "urn:ietf:params:oauth:grant-type:jwt-bearer", assertion };
}

/** The file of the application default credentials. Without one, they come from the metadata server. */
export async function defaultFile(): Promise<Buffer | undefined> {
  const { GOOGLE_APPLICATION_CREDENTIALS: named, CLOUDSDK_CONFIG = join(homedir(), ".config/gcloud") } = process.env;
  const file = await readFile(named || join(CLOUDSDK_CONFIG, "application_default_credentials.json")).catch(
    () => undefined,
  );
  if (named && !file) throw new Problem("InvalidCredentials", "GOOGLE_APPLICATION_CREDENTIALS names no readable file.");
  return file;
}
