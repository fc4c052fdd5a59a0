// The keys of whoever runs the command line. A file may come from a stranger, so it does not choose where credentials go.
import { list } from "../../../converge/flags.ts";
import { messageOf } from "../../../formats/text.ts";
import { clouds, isInDomain } from "../../../remote/azure/clouds.ts";
import { joinUrl } from "../format/metadata.ts";
import { whyUnsupported, type Keys } from "./data-key.ts";
import { loadIdentities } from "./identities.ts";
import { isSameKey, parseGrant, partsOf, type Grant } from "./names.ts";
import { isService, type ServiceRecipient } from "./services.ts";

const LISTED = "SEALWRIGHT_SOPS_KEYS";

function listedKeys(): Grant[] {
  try {
    return list("")
      .parse(process.env[LISTED] ?? "")
      .map(parseGrant);
  } catch (error) {
    throw new Error(`${LISTED} is invalid. ${messageOf(error)}`);
  }
}

/** Whether the credentials would go to a cloud's own servers, or to the user's own Vault. */
function isTrustedServer({ source, name }: ServiceRecipient): boolean {
  const [server = ""] = partsOf(source, name) ?? [];
  if (source === "hc_vault") return server === joinUrl(process.env.VAULT_ADDR ?? "");
  if (source !== "azure_kv") return true;
  return URL.canParse(server) && Object.values(clouds).some(({ vault }) => isInDomain(new URL(server), vault));
}

/** @param options with `onlyListed`, no service is asked unless the user has listed its key. */
export async function ownKeys({
  identity,
  onlyListed,
}: {
  identity?: string | undefined;
  onlyListed?: boolean;
}): Promise<Keys & { faults: string[] }> {
  const { identities, faults } = await loadIdentities(identity ? [identity] : []);
  const listed = listedKeys();
  const mayAsk = (recipient: ServiceRecipient) =>
    listed.some(({ source, key }) => source === recipient.source && isSameKey(key, recipient)) ||
    (!onlyListed && isTrustedServer(recipient));
  return {
    identities,
    faults,
    mayAsk,
    advice: (recipients) => [
      ...faults.map((fault) => `Note: ${fault}.`),
      ...recipients.flatMap((recipient) => {
        if (recipient.source === "age" && !whyUnsupported(recipient))
          return "Set SOPS_AGE_KEY_FILE to the file that holds the age identity of one.";
        if (!isService(recipient) || mayAsk(recipient)) return [];
        const vault = recipient.source === "hc_vault" ? "set VAULT_ADDR to it, or " : "";
        return `If you trust that server with your credentials, ${vault}list the key in ${LISTED}.`;
      }),
    ],
  };
}
