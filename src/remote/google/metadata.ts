// Servers beside the operator that answer in plain text: metadata servers and local token endpoints.
import { cached } from "../../kube/cached.ts";
import { Problem } from "../../problem.ts";
import { parseServer } from "../address.ts";
import type { Environment } from "../connection.ts";
import { Server } from "../http.ts";
import { METADATA_HEADERS, metadataServer } from "./credentials.ts";

interface TextRequest {
  method?: string;
  headers?: Record<string, string> | undefined;
  /** False for a URL that must pass the address guard. */
  trusted?: boolean;
  /** Whether no proxy may be used. */
  direct?: boolean;
}

export async function askForText(url: string, request: TextRequest, environment: Environment): Promise<string> {
  const { method = "GET", headers = {}, trusted = true } = request;
  const { origin, pathname, search } = parseServer(url);
  const route = request.direct ? { proxy: null } : {};
  const server = environment.share(
    ["text server", origin, trusted, route],
    () => new Server(origin, route, { access: { trusted }, environment }),
  );
  const { status, bytes } = await server.send({ method, path: pathname + search, headers, changesNothing: true });
  const text = bytes.toString().trim();
  if (status === 200 && text) return text;
  const reason = status >= 500 ? "Unreachable" : "LoginFailed";
  throw new Problem(reason, `${origin} gave nothing for ${pathname} (${status}).`);
}

export const askMetadata = (path: string, environment: Environment): Promise<string> =>
  askForText(
    `${metadataServer()}/computeMetadata/v1/${path}`,
    { headers: METADATA_HEADERS, direct: true },
    environment,
  );

const FACTS = {
  project: "project/project-id",
  location: "instance/attributes/cluster-location",
  name: "instance/attributes/cluster-name",
};

/**
 * What the metadata server tells any Pod about its cluster. These are no credentials, so a tenant's store may use them.
 * @param field where a store can state the fact itself.
 */
export async function clusterFact(fact: keyof typeof FACTS, field: string, environment: Environment): Promise<string> {
  const ask = () => askMetadata(FACTS[fact], environment);
  const known = environment.share(["cluster fact", fact], () => ({
    get: cached(ask),
    close: () => undefined,
  }));
  return known.get().catch((error: unknown) => {
    if (!(error instanceof Problem)) throw error;
    throw new Problem(error.reason, `${field} is not set, and Google's metadata server did not give it. Set it.`);
  });
}
