import { expect, test } from "vitest";
import { parseProxy, proxyFor, proxyHeaders } from "./proxy.ts";

// The expected values are those of golang.org/x/net/http/httpproxy.
test.each([
  ["https://api.example.com", "", true],
  ["https://api.example.com", "*", false],
  ["https://api.example.com", "other.com, .example.com", false],
  ["https://api.example.com", "ample.com", true],
  ["https://api.example.com", "EXAMPLE.com", false],
  ["https://api.example.com", "*.example.com", false],
  ["https://example.com", ".example.com", true],
  ["https://example.com", "example.com:443", false],
  ["http://example.com", "example.com:443", true],
  ["https://api.example.com:8200", ".example.com:8200", false],
  ["https://xn--bcher-kva.example", "bücher.example", false],
  ["https://10.96.0.1", "10.96.0.0/12", false],
  ["https://10.0.0.1", "10.96.0.0/12", true],
  ["https://10.0.0.1", "10.0.0.0/99", true],
  ["https://10.0.0.1", "0.1", true],
  ["https://10.0.0.1", "::/0", true],
  ["https://[fd12::1]", "fd12::/16", false],
  ["https://[fd12::1]", "fd12:0::1", false],
  ["https://[fd12::1]", "[fd12::1]:8200", true],
  ["https://127.0.0.9:6443", "", false],
  ["http://[::1]", "", false],
  ["http://localhost", "", false],
])("%s with NO_PROXY=%j is proxied: %s", (server, NO_PROXY, proxied) => {
  const env = { HTTPS_PROXY: "http://proxy", HTTP_PROXY: "http://proxy", NO_PROXY };
  expect(proxyFor(new URL(server), env)?.host).toBe(proxied ? "proxy" : undefined);
});

test("each scheme has its own variable, and upper case wins unless it is empty", () => {
  const choice = (server, env) => proxyFor(new URL(server), env)?.origin;
  expect(choice("https://a.test", { HTTPS_PROXY: "upper:1", https_proxy: "lower:1" })).toBe("http://upper:1");
  expect(choice("https://a.test", { HTTPS_PROXY: "", https_proxy: "lower:1" })).toBe("http://lower:1");
  expect(choice("https://a.test", { HTTP_PROXY: "plain:1" })).toBeUndefined();
  expect(choice("http://a.test", { HTTPS_PROXY: "secure:1" })).toBeUndefined();
  expect(choice("http://a.test", { http_proxy: "plain:1", NO_PROXY: "", no_proxy: "a.test" })).toBeUndefined();
});

test.each(["ftp://u:hunter2@proxy", "http://u:hunter2/x@proxy", "http://u:2024#hunter2@proxy", "socks5://"])(
  "%s is refused without being quoted",
  (text) => {
    expect(() => parseProxy(text, "HTTPS_PROXY")).toThrow(/^HTTPS_PROXY is not an http, https or socks5 URL\.[\w -]+$/);
  },
);

test("a password is percent-decoded, and a stray percent sign is kept", () => {
  expect(proxyHeaders(parseProxy("u:p%40ss%@proxy:3128", "it"))).toEqual({
    "proxy-authorization": `Basic ${btoa("u:p@ss%")}`,
  });
});
