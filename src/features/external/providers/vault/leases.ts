// Vault's leases and tokens after they were issued. Each is reached with the token that asked for it.
import * as z from "zod";
import { dig, textOf, type Json } from "../../../../formats/json.ts";
import type { Environment } from "../../../../remote/connection.ts";
import { Server, type Reply } from "../../../../remote/http.ts";
import { retryPlan } from "../../../../remote/retry.ts";
import type { Issuer, Lease, LeaseRecorder, Term } from "../../generators/lease.ts";
import { failure, says, succeeded } from "./replies.ts";
import { vaultSchema } from "./schema.ts";
import { Session, type Call, type Token } from "./session.ts";

const pem = z.string().optional();

/** It is stored, so a field may be added and never changed. */
const handleSchema = z.object({
  config: vaultSchema,
  tls: z.object({ ca: pem, cert: pem, key: pem }),
  token: z.string(),
  /** The token serves this credential alone, so revoking it ends this credential and no other. */
  isOwn: z.boolean(),
  /** Each request with one of the tokens brings it closer to its last use, which would end the credential. */
  isLimited: z.boolean(),
  leaseId: z.string().optional(),
  /** Where the credential is itself a token. */
  issued: z.object({ token: z.string(), accessor: z.string() }).optional(),
});

type Handle = z.infer<typeof handleSchema>;

const isBatch = (token: string) => /^(hv)?b\./.test(token);
const isDead = (reply: Reply) => reply.status === 403 && says(reply, /invalid token|invalid accessor/);
const isLeaseGone = (reply: Reply) =>
  isDead(reply) || (reply.status === 400 && says(reply, /lease not found|invalid lease|lease expired/));

function termOf(grant: Json | undefined, asked: number, mayRenew: boolean): Term | undefined {
  const ms = Number(dig(grant, "lease_duration") ?? 0) * 1000;
  return ms > 0 ? { ends: asked + ms, ms, renewable: mayRenew && dig(grant, "renewable") === "true" } : undefined;
}

/**
 * Asks for a credential with a login of its own, which is recorded first. If the answer is lost, revoking that login
 * still ends the lease that nobody knows of.
 */
export async function issueRecorded(session: Session, call: Call, recorder: LeaseRecorder) {
  const { token, isFixed } = await session.tokenForLease();
  const { server, namespace, headers, auth } = session.config;
  const { ca, cert, key } = session.tls;
  const handle: Handle = {
    config: vaultSchema.parse({ server, namespace, headers, auth: { namespace: auth?.namespace } }),
    tls: { ca: ca?.toString(), cert: cert?.toString(), key: key?.toString() },
    token: token.value,
    isOwn: !isFixed && !isBatch(token.value),
    isLimited: token.limited,
  };
  if (handle.isOwn) await recorder.before({ handle, revocable: true, login: loginTerm(token) });
  const asked = Date.now();
  const reply = await session.sendAs(token.value, call);
  if (succeeded(reply)) recorder.after(leaseIn(reply.body, asked, handle, token));
  return { reply, expires: token.expires };
}

const loginTerm = ({ expires, lifetimeMs, renewable, limited }: Token): Term | undefined =>
  expires < Infinity ? { ends: expires, ms: lifetimeMs, renewable: renewable && !limited } : undefined;

function leaseIn(body: Json | undefined, asked: number, handle: Handle, token: Token): Lease {
  const login = loginTerm(token);
  const leaseId = textOf(dig(body, "lease_id"));
  if (leaseId)
    return { handle: { ...handle, leaseId }, revocable: true, login, credential: termOf(body, asked, !token.limited) };
  const auth = dig(body, "auth");
  const issued = { token: textOf(dig(auth, "client_token")), accessor: textOf(dig(auth, "accessor")) };
  // auth/token/renew-self answers with the token that asked, which others may depend on.
  if (!issued.token || issued.token === handle.token || isBatch(issued.token))
    return { handle, revocable: false, login };
  const isLimited = token.limited || Number(dig(auth, "num_uses")) > 0;
  return {
    handle: { ...handle, issued, isLimited },
    revocable: true,
    login: dig(auth, "orphan") === "true" ? undefined : login,
    credential: termOf(auth, asked, !isLimited),
  };
}

function reach(lease: Lease, environment: Environment) {
  const handle = handleSchema.parse(lease.handle);
  const { config, tls } = handle;
  const session = environment.share(["vault leases", config, tls], () => {
    const bytes = (text: string | undefined) => (text === undefined ? undefined : Buffer.from(text));
    const settings = { ca: bytes(tls.ca), cert: bytes(tls.cert), key: bytes(tls.key) };
    const server = new Server(config.server, settings, { access: { trusted: false }, environment });
    return new Session(server, config, settings, { token: "" }, environment, retryPlan(undefined, 2));
  });
  const post = (name: string, path: string, body: object = {}, token = handle.token) =>
    session.sendAs(token, { name, method: "POST", path, body: JSON.stringify(body) });
  return { ...handle, session, post };
}

export const vaultIssuer: Issuer = {
  async revoke(lease, environment) {
    const { isOwn, leaseId, issued, post } = reach(lease, environment);
    /** @param mayBeDenied there is another way. */
    const isDone = (reply: Reply, path: string, mayBeDenied = false) => {
      if (succeeded(reply) || isDead(reply)) return true;
      if (reply.status === 403 && mayBeDenied) return false;
      throw failure(reply, "update", path);
    };
    // Revoking the login would do, but Vault then ends the lease in the background, and would not tell us of a failure.
    if (leaseId) {
      const reply = await post("RevokeLease", `sys/leases/revoke/${leaseId}`, { sync: true });
      isDone(reply, `sys/leases/revoke/${leaseId.replace(/[^/]*$/, "*")}`, isOwn);
    }
    if (issued && !isDone(await post("RevokeSelf", REVOKE_SELF, {}, issued.token), REVOKE_SELF, true)) {
      const reply = await post("RevokeAccessor", REVOKE_ACCESSOR, { accessor: issued.accessor });
      // An orphan outlives the login.
      if (!lease.login && says(reply, /invalid token/)) throw failure(reply, "update", REVOKE_ACCESSOR);
      isDone(reply, REVOKE_ACCESSOR, isOwn && lease.login !== undefined);
    }
    if (isOwn) isDone(await post("RevokeSelf", REVOKE_SELF), REVOKE_SELF);
  },

  async renew(lease, environment) {
    const { token, leaseId, issued, post } = reach(lease, environment);
    const next = { ...lease };
    for (const part of ["login", "credential"] as const) {
      const term = lease[part];
      if (!term?.renewable) continue;
      const isLease = part === "credential" && leaseId !== undefined;
      const increment = part === "credential" ? term.ms / 1000 : undefined;
      const asked = Date.now();
      const reply = await (isLease
        ? post("RenewLease", RENEW_LEASE, { lease_id: leaseId, increment })
        : post("RenewSelf", RENEW_SELF, { increment }, part === "login" ? token : issued?.token));
      if (isLeaseGone(reply)) return undefined;
      const granted = termOf(isLease ? reply.body : dig(reply.body, "auth"), asked, true);
      if (!succeeded(reply) || !granted) throw failure(reply, "update", isLease ? RENEW_LEASE : RENEW_SELF);
      // A renewal past the maximum succeeds, with less time than was asked for.
      const renewable = granted.renewable && granted.ms >= term.ms;
      // Of a fixed token we knew only how much time it had left, which may have been far less than a renewal gives.
      next[part] = { ends: granted.ends, ms: Math.max(term.ms, granted.ms), renewable };
    }
    return next;
  },

  async isGone(lease, environment) {
    const reply = await lookUp(lease, environment);
    return reply !== undefined && isLeaseGone(reply);
  },

  async laterEnd(lease, environment) {
    const seconds = Number(dig((await lookUp(lease, environment))?.body, "data", "ttl"));
    return seconds > 0 ? Date.now() + seconds * 1000 : undefined;
  },
};

async function lookUp(lease: Lease, environment: Environment): Promise<Reply | undefined> {
  const { isLimited, leaseId, issued, session, post } = reach(lease, environment);
  if (isLimited) return undefined;
  if (leaseId) return post("LookupLease", "sys/leases/lookup", { lease_id: leaseId });
  return issued && session.sendAs(issued.token, LOOKUP_SELF);
}

const LOOKUP_SELF: Call = { name: "LookupSelf", method: "GET", path: "auth/token/lookup-self" };
const RENEW_LEASE = "sys/leases/renew";
const RENEW_SELF = "auth/token/renew-self";
const REVOKE_SELF = "auth/token/revoke-self";
const REVOKE_ACCESSOR = "auth/token/revoke-accessor";
