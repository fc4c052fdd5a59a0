import * as z from "zod";
import { dig, textOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import { parseServer } from "../../../../remote/address.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { encodePath, type Reply } from "../../../../remote/http.ts";
import { strings } from "../../../../remote/references.ts";
import { Service, type Call, type ServiceSettings } from "../../../../remote/service.ts";
import { byPath, documentOf } from "../documents.ts";
import { lastValue } from "../edits.ts";
import { escapedPayloadOf } from "../escaped-payload.ts";
import type { Provider } from "../provider.ts";
import { NO_CREATION, type OracleConfig } from "./schema.ts";
import { loginOf, signedHeaders } from "./signing.ts";

const SECRETS = "/20180608/secrets";
const READER = 'a policy to "read secret-bundles"';
const WRITER = 'policies to "manage secret-family", "use vaults" and "use keys"';
const STAGES = ["CURRENT", "PENDING", "LATEST", "PREVIOUS", "DEPRECATED"];
const DOMAINS: Record<string, string> = {
  1: "oraclecloud.com",
  2: "oraclegovcloud.com",
  3: "oraclegovcloud.com",
  4: "oraclegovcloud.uk",
  19: "oraclecloud.eu",
};

const timeOfDeletion = z.string().nullish();
const bundle = z
  .object({ secretId: z.string(), timeOfDeletion, secretBundleContent: z.object({ content: z.base64() }) })
  .transform((reply) => ({ ...reply, value: Buffer.from(reply.secretBundleContent.content, "base64") }));
const summaries = z.array(z.object({ secretName: z.string(), timeOfDeletion, freeformTags: strings.nullish() }));

/** An OCID names its realm, and the realm has the domain. */
export function endpointOf(
  api: "vaults" | "secrets.vaults",
  { region, vault }: Pick<OracleConfig, "region" | "vault">,
): string {
  const [, realm = "1"] = /^ocid1\.vault\.oc(\d+)\./.exec(vault) ?? [];
  return `https://${api}.${region.toLowerCase()}.oci.${DOMAINS[realm] ?? `oraclecloud${realm}.com`}`;
}

const isUnseen = ({ status, body }: Reply) => status === 404 && textOf(dig(body, "code")) === "NotAuthorizedOrNotFound";

const explain: ServiceSettings["explain"] = (reply, { name, needs = "a policy for it" }) => {
  if (isUnseen(reply))
    return new Problem(
      "Denied",
      `OCI Vault shows nothing at ${name} (404). Check the names and OCIDs. The identity needs ${needs}.`,
    );
  if (reply.status !== 409) return undefined;
  const cause = `OCI Vault refused ${name} (409): the secret is being changed, awaits deletion, or may not be read`;
  return new Problem("Contested", `${cause}. If this lasts, cancel its deletion, or give the identity ${READER}.`);
};

export async function connectOracle(spec: OracleConfig, connection: Connection): Promise<Provider> {
  const { vault: vaultId, compartment: compartmentId, encryptionKey: keyId } = spec;
  const shared = {
    provider: "oracle",
    title: "OCI Vault",
    realm: spec.region,
    explain,
    ...(await loginOf(spec, connection)),
  };
  const serviceFor = (api: Parameters<typeof endpointOf>[0]) => {
    const { origin: url, host } = parseServer(process.env.OCI_VAULT_ENDPOINT || endpointOf(api, spec));
    return new Service(
      { ...shared, url, authorize: (token, request) => signedHeaders(token, host, request) },
      connection,
    );
  };
  const [bundles, vaults] = [serviceFor("secrets.vaults"), serviceFor("vaults")];

  const getting = (secretName: string, stage?: string): Call => ({
    name: "GetSecretBundleByName",
    method: "POST",
    path: "/20190301/secretbundles/actions/getByName",
    query: { secretName, vaultId, stage },
    changesNothing: true,
    needs: READER,
  });
  const listing = (query?: Call["query"]): Call => ({
    name: "ListSecrets",
    path: SECRETS,
    query: { compartmentId, vaultId, ...query },
    needs: 'a policy to "inspect secrets"',
  });

  /** A read gets the same 404 when a right is lacking, so only a listing can prove that a secret is absent. */
  async function proveAbsent(name: string): Promise<undefined> {
    const listed = compartmentId ? await vaults.lookUp(listing({ name }), summaries, isUnseen) : undefined;
    if (listed?.every((each) => each.secretName !== name || each.timeOfDeletion)) return undefined;
    const cause = listed ? "the secret exists, but lacks this stage or" : "there is no such secret, or it";
    throw new Problem("Denied", `${cause} may not be read. Check the key. The identity needs ${READER}.`);
  }

  const write = (call: Call) => vaults.ask({ ...call, needs: WRITER }, z.unknown()).then(() => true);

  return {
    keepsNoMarks: true,
    ignoresProperty: true,
    existsAsWhole: true,
    creation: { refused: NO_CREATION },
    locate: (key) => key,
    async validate() {
      await vaults.token();
      return Boolean(compartmentId && (await vaults.lookUp(listing({ limit: "1" }), summaries, isUnseen)));
    },
    async read(key, { version }) {
      const stage = version?.toUpperCase() || undefined;
      if (stage && !STAGES.includes(stage))
        throw new Problem("InvalidSpec", `a version in OCI Vault is a stage. Use one of ${STAGES.join(", ")}.`);
      const found = await bundles.lookUp(getting(key, stage), bundle, isUnseen);
      return found ? documentOf(found.value, undefined, byPath) : proveAbsent(key);
    },
    async find({ name, tags = {} }, wanted) {
      if (!compartmentId) throw new Problem("InvalidSpec", "find needs the store's compartment. Set it.");
      const next = (_page: unknown, { headers }: Reply) =>
        headers["opc-next-page"] ? listing({ page: String(headers["opc-next-page"]) }) : undefined;
      const found = new Map<string, Buffer>();
      for await (const page of vaults.pages(listing(), summaries, next)) {
        for (const { secretName, timeOfDeletion: leaves, freeformTags } of page) {
          const matches = name ?? Object.entries(tags).some(([tag, value]) => freeformTags?.[tag] === value);
          if (matches && !leaves && (await wanted(secretName, secretName)))
            found.set(secretName, (await bundles.ask(getting(secretName), bundle)).value);
        }
      }
      return found;
    },
    async open(secretName) {
      // A secret that may not be read passes for absent here. Its name is taken, so creating it fails.
      const current = await bundles.lookUp(getting(secretName), bundle, isUnseen);
      const path = current ? `${SECRETS}/${encodePath(current.secretId)}` : SECRETS;
      return {
        holder: current ? "stranger" : "nobody",
        has: () => current !== undefined,
        read: () => current && documentOf(current.value, undefined, byPath),
        identity: () => Promise.resolve(`${vaultId}/${secretName}`),
        put(pushes) {
          const next = lastValue(pushes, escapedPayloadOf);
          if (current?.value.equals(next)) return undefined;
          const secretContent = { contentType: "BASE64", content: next.toString("base64") };
          if (current) return () => write({ name: "UpdateSecret", method: "PUT", path, json: { secretContent } });
          if (!compartmentId || !keyId)
            throw new Problem("InvalidSpec", "a new secret needs the store's compartment and encryptionKey. Set them.");
          return () =>
            write({ name: "CreateSecret", path, json: { compartmentId, vaultId, keyId, secretName, secretContent } });
        },
        remove: async () =>
          Boolean(current?.timeOfDeletion) ||
          write({ name: "ScheduleSecretDeletion", path: `${path}/actions/scheduleDeletion`, json: {} }),
      };
    },
  };
}
