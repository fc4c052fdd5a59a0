import * as z from "zod";
import type { HttpReply, HttpRequest, Runtime } from "../../converge/runtime.ts";
import type { ObjectMeta } from "../../kube/objects.ts";
import { Problem } from "../../problem.ts";
import { sealValue } from "./cipher.ts";
import type { Options } from "./flags.ts";
import type { KeyKeeper } from "./key-keeper.ts";
import type { SealedMetrics } from "./metrics.ts";
import { rateLimit } from "./rate-limit.ts";
import { ciphertextsOf, readSpec, WHOLE_SECRET, type Spec } from "./schema.ts";
import { labelOf, unseal } from "./unseal.ts";

/** Callers are not authenticated, and each value costs an RSA decryption. */
const MOST_VALUES = 256;
const MOST_IN_FLIGHT = 8;

const envelope = z.object({
  kind: z.literal("SealedSecret").optional(),
  metadata: z.object({
    name: z.string().optional(),
    namespace: z.string().optional(),
    annotations: z.record(z.string(), z.string()).nullish(),
  }),
});

interface Submitted {
  document: object;
  metadata: ObjectMeta;
  spec: Spec;
}

const say = (status: number, message: string): HttpReply => ({ status, body: `${message}\n` });

function readBody(body: Buffer): Submitted | HttpReply {
  try {
    const document = JSON.parse(body.toString()) as { spec?: unknown };
    const { name = "", namespace, annotations } = envelope.parse(document).metadata;
    const spec = readSpec(document.spec);
    if (ciphertextsOf(spec).size > MOST_VALUES)
      return say(413, `a SealedSecret sent here may have ${MOST_VALUES} values at most`);
    return { document, metadata: { name, namespace, annotations: annotations ?? {} }, spec };
  } catch (error) {
    return say(400, error instanceof Problem ? error.message : "the body is not a SealedSecret in JSON");
  }
}

/** The routes that kubeseal calls. None runs a template: whether it fails would give a value away bit by bit. */
export function serveRoutes(runtime: Runtime, keeper: KeyKeeper, options: Options, metrics: SealedMetrics): void {
  const { keyring } = keeper;
  const noKey = () =>
    say(503, (keeper.lockProblem ?? keeper.obstacle ?? keeper.backupProblem)?.message ?? "there is no sealing key yet");
  const route = (
    method: "GET" | "POST",
    path: string,
    handler: (request: HttpRequest) => HttpReply | Promise<HttpReply>,
  ) =>
    runtime.route(method, path, async (request) => {
      const timed = metrics.httpDuration.startTimer({ path, method: method.toLowerCase() });
      const reply = await handler(request);
      timed();
      metrics.httpRequests.inc({ path, method: method.toLowerCase(), code: reply.status });
      return reply;
    });

  const admits = rateLimit(options.rateLimit, options.rateLimitBurst);
  let inFlight = 0;
  const decrypting = (path: string, then: (submitted: Submitted, values: Map<string, Buffer>) => HttpReply) =>
    route("POST", path, async ({ body, from }) => {
      if (inFlight >= MOST_IN_FLIGHT || !admits(`${path} ${from}`)) return say(429, "too many requests");
      const submitted = readBody(body);
      if ("status" in submitted) return submitted;
      inFlight++;
      try {
        if (keyring.locked.length > 0) await keeper.settled();
        return then(
          submitted,
          (await unseal(submitted.metadata, submitted.spec, keyring.privateKeys, { terse: true })).values,
        );
      } catch (error) {
        if (error instanceof Problem && keyring.locked.length > 0) return noKey();
        if (error instanceof Problem) return say(409, error.message);
        throw error;
      } finally {
        inFlight--;
      }
    });

  route("GET", "/v1/cert.pem", () => {
    const key = keyring.sealingKey();
    return key ? { status: 200, contentType: "application/x-pem-file", body: key.certificate } : noKey();
  });
  decrypting("/v1/verify", () => ({ status: 200 }));
  decrypting("/v1/rotate", ({ document, metadata, spec }, values) => {
    const key = keyring.sealingKey();
    if (!key) return noKey();
    // The label is the one that opened the values, so rotation can never widen a scope.
    const sealed = new Map(
      [...values].map(([name, value]) => [name, sealValue(key.publicKey, labelOf(metadata), value)]),
    );
    const replaced = spec.data
      ? { data: sealed.get(WHOLE_SECRET) }
      : spec.encryptedData && { encryptedData: Object.fromEntries(sealed) };
    return {
      status: 200,
      contentType: "application/json",
      body: JSON.stringify({ ...document, spec: { ...spec, ...replaced } }),
    };
  });
}
