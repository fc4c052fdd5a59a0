import { Agent as HttpAgent, type ClientRequestArgs } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { NodeHttpHandler } from "@smithy/node-http-handler";
import { Dialer } from "../../kube/dial.ts";
import { describeProxy, forwarding, ProxyError } from "../../kube/proxy.ts";
import { fairLookup } from "../lookup.ts";
import { forwardingFault } from "../network.ts";
import { storeProxy } from "../route.ts";

type Handle = NodeHttpHandler["handle"];

/** The SDK's own settings for its agents. */
const POOL = { keepAlive: true, maxSockets: 50 };

function urlOf(protocol: string, host: string, port: ClientRequestArgs["port"]): URL {
  return new URL(`${protocol}//${host.replace(/^[^[].*:.*|^:.*/, "[$&]")}${port ? `:${port}` : ""}`);
}

function dialing<Agent extends HttpAgent>(agent: Agent, protocol: string, timeoutMs: number): Agent {
  const dialer = new Dialer({ extraCaFile: process.env.AWS_CA_BUNDLE });
  const dial = async ({ host, port }: ClientRequestArgs) => {
    const server = urlOf(protocol, host ?? "", port);
    const proxy = storeProxy(server);
    // A tenant chooses part of AWS's host name, with the region.
    return dialer.dial(server, { proxy, lookup: fairLookup(proxy !== undefined, timeoutMs), timeoutMs });
  };
  agent.createConnection = (options, done) => {
    const connected = done as (error: unknown, socket?: unknown) => void;
    dial(options).then((socket) => connected(null, socket), connected);
    return undefined;
  };
  return agent;
}

/** Sends the SDK's requests through the operator's proxy, and trusts the system's CAs and `AWS_CA_BUNDLE`. */
export class AwsHandler extends NodeHttpHandler {
  constructor(timeoutMs: number) {
    super({
      requestTimeout: timeoutMs,
      throwOnRequestTimeout: true,
      httpAgent: dialing(new HttpAgent(POOL), "http:", timeoutMs),
      httpsAgent: dialing(new HttpsAgent(POOL), "https:", timeoutMs),
    });
  }

  override async handle(...[request, options]: Parameters<Handle>): ReturnType<Handle> {
    const server = urlOf(request.protocol, request.hostname, request.port);
    const proxy = storeProxy(server);
    const forward = forwarding(server, proxy);
    const sent = forward && {
      path: forward.pathPrefix + request.path,
      headers: { ...request.headers, ...forward.headers },
    };
    const result = await super
      .handle(sent ? Object.assign(Object.create(request) as typeof request, sent) : request, options)
      .catch((error: unknown) => {
        if (!proxy || error instanceof ProxyError || (error as Error).name !== "TimeoutError") throw error;
        throw new ProxyError(`${server.host} did not answer through ${describeProxy(proxy)}`, "ETIMEDOUT");
      });
    const { statusCode, headers } = result.response;
    const fault = forward && forwardingFault(forward.proxy, server, statusCode, headers["content-type"]);
    if (!fault) return result;
    (result.response.body as NodeJS.ReadableStream).resume();
    throw fault;
  }
}
