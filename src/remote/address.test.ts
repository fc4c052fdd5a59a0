// The guard is tested on its decisions. Nothing here resolves a name or opens a connection.
import { expect, test } from "vitest";
import { parseProxy } from "../kube/proxy.ts";
import { checkProxiedServer, checkTenantServer, guardedLookup, parseServer } from "./address.ts";
import { Server } from "./http.ts";
import { storeProxy } from "./route.ts";

const check =
  (server, allowed = []) =>
  () =>
    checkTenantServer(parseServer(server), allowed);

test.for([
  "http://169.254.169.254",
  "http://169.254.170.23:80/v1",
  "http://2852039166",
  "http://0xa9.0xfe.0xa9.0xfe",
  "http://[::ffff:169.254.169.254]",
  "http://[64:ff9b::169.254.169.254]",
  "http://[fe80::1]",
  "http://[fd00:ec2::254]",
  "http://100.100.100.200",
])("%s is forbidden, even when it is listed", (server) =>
  expect(check(server, ["*"])).toThrow(/link-local or metadata/),
);

test.for(["https://vault.example.com", "http://10.0.0.7:8200", "http://[fd12::1]"])("%s is allowed", (server) => {
  expect(check(server)).not.toThrow();
});

test.for(["file:///etc/passwd", "vault:8200", "https://user:hunter2@vault"])("%s is not a server", (server) => {
  expect(check(server)).toThrow(/^the server must be an http/);
});

test.for([
  ["https://vault.example.com:8200", "vault.example.com", true],
  ["https://a.example.com", "https://*.example.com", true],
  ["https://a.example.com", "a.example.com:443", true],
  ["http://a.example.com", "https://a.example.com", false],
  ["https://a.example.com:8200", "https://a.example.com", false],
  ["https://a.example.com.evil.test", "*.example.com", false],
  ["https://evil.test/a.example.com", "*.example.com", false],
])("%s with the list %s: %s", ([server, entry, allowed]) => {
  if (allowed) expect(check(server, [entry])).not.toThrow();
  else expect(check(server, [entry])).toThrow(/--store-allowed-servers/);
});

test("a name is judged by every address that it resolves to", async () => {
  const verdict = (found) =>
    new Promise((resolve) =>
      guardedLookup((_name, _options, answer) => answer(null, found, 4))("vault.test", {}, resolve),
    );
  expect(await verdict([{ address: "10.0.0.7" }])).toBeNull();
  for (const found of ["169.254.169.254", [{ address: "10.0.0.7" }, { address: "fe80::1%eth0" }]]) {
    expect(await verdict(found)).toMatchObject({ reason: "ForbiddenServer" });
  }
});

test("only an administrator's store is spared the guard", () => {
  // A Server connects at its first request, and none is made.
  const environment = { allowedServers: ["vault.test"], timeoutMs: 1000 };
  const open = (trusted) => () => new Server("http://127.0.0.1:1", {}, { access: { trusted }, environment }).close();
  expect(open(false)).toThrow(/--store-allowed-servers/);
  expect(open(true)).not.toThrow();
});

const resolvesTo = (address) => (_name, _options, answer) => answer(null, [{ address }]);
const unknown = (_name, _options, answer) => answer(Object.assign(new Error("unknown"), { code: "ENOTFOUND" }));
const silent = () => undefined;

test.for([
  ["https://vault.test", [], resolvesTo("10.0.0.7"), undefined],
  ["https://vault.test", [], unknown, undefined],
  ["https://vault.test", [], silent, undefined],
  ["https://vault.test", ["*"], resolvesTo("169.254.169.254"), /link-local/],
  ["http://vault.test", ["vault.test"], resolvesTo("169.254.169.254"), /link-local/],
  ["http://vault.test", ["vault.test"], unknown, undefined],
  ["http://vault.test", [], resolvesTo("10.0.0.7"), /plain HTTP through a proxy/],
  ["http://vault.test", [], unknown, /plain HTTP through a proxy/],
  ["http://10.0.0.7", [], unknown, undefined],
])("a tenant's %s behind a proxy, with the list %j (%#)", async ([server, allowed, resolve, refusal]) => {
  const verdict = checkProxiedServer(new URL(server), allowed, resolve);
  if (refusal) await expect(verdict).rejects.toThrow(refusal);
  else await expect(verdict).resolves.toBeUndefined();
});

test.for(["169.254.169.254:80", "https://[fe80::1]", "socks5://0xa9fea9fe", "socks5://[::ffff:169.254.169.254]"])(
  "%s is forbidden as a tenant's proxy",
  (proxy) => expect(() => checkTenantServer(parseProxy(proxy, "it"), [])).toThrow(/link-local/),
);

test("metadata services and the Pod's own API server never take the operator's proxy", () => {
  const env = { HTTP_PROXY: "proxy.test", HTTPS_PROXY: "proxy.test", KUBERNETES_SERVICE_HOST: "10.96.0.1" };
  const direct = ["169.254.169.254", "169.254.170.23", "[fd00:ec2::23]", "metadata.google.internal", "10.96.0.1"];
  for (const host of direct) expect(storeProxy(new URL(`http://${host}`), env)).toBeUndefined();
  expect(storeProxy(new URL("https://10.96.0.2"), env).host).toBe("proxy.test");
});
