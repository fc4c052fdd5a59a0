// The generators that ask a service for a token, and those that need no service.
import { createPublicKey, verify } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { differs, eventually, extension, rsaKeyPair } from "../../support/index.ts";
import { openApiDocument, startMock } from "../mock.ts";
import { base64, generated, type World } from "../world.ts";

const { privateKey } = rsaKeyPair();
const claimsOf = (jwt) => JSON.parse(Buffer.from(jwt.split(".")[1], "base64url"));
const jwtWith = (claims) => `e30.${Buffer.from(JSON.stringify(claims)).toString("base64url")}.c2ln`;
const SEED = "gezd gnbv gy3t qojq GEZD GNBV GY3T QOJQ";
const EXPIRY = 4102444800;

export async function startIssuers() {
  const whole = await openApiDocument("@octokit/openapi@24.0.0", "generated/api.github.com.json");
  const route = "/app/installations/{installation_id}/access_tokens";
  const document = { ...whole, "x-webhooks": undefined, paths: { [route]: whole.paths[route] } };
  let issued = 0;
  const github = await startMock(
    ({ path, headers, json }) => {
      const jwt = headers.authorization.slice("Bearer ".length);
      const [, signed, signature] = /^(.*)\.(.*)$/.exec(jwt);
      const isSigned = verify(
        "sha256",
        Buffer.from(signed),
        createPublicKey(privateKey),
        Buffer.from(signature, "base64url"),
      );
      const { iss, iat, exp } = claimsOf(jwt);
      if (!isSigned || !headers["user-agent"] || iat * 1000 > Date.now() || exp - iat > 600)
        return { status: 401, json: { message: "refused" } };
      const installation = path.split("/")[3];
      if (installation === "404") return { status: 404, json: { message: "Not Found" } };
      const token = [
        iss,
        installation,
        json?.repositories,
        json?.permissions?.contents,
        installation === "3" ? ++issued : "",
      ];
      const expires_at = new Date(Date.now() + (installation === "3" ? 3000 : 3600_000)).toISOString();
      return { status: 201, json: { token: token.join(" ").trim(), expires_at } };
    },
    // The peer sends its body without a content type.
    { document, assumesJson: true },
  );
  const registry = await startMock(
    ({ path, headers, json }) => {
      const [robot, basic] = atob(headers.authorization?.slice("Basic ".length) ?? "").split(":");
      const { sub, aud } = claimsOf(json?.oidc_token ?? basic);
      const token = jwtWith({ exp: EXPIRY, path, sub, aud, as: json?.service_slug ?? robot });
      return { status: json ? 201 : 200, json: { token } };
    },
    { tls: true },
  );
  return { github, registry };
}

export function issuing(world: World, { github, registry }) {
  afterAll(() => {
    for (const mock of [github, registry]) mock.stop();
    expect([...github.violations, ...registry.violations]).toEqual([]);
  });
  async function using(kind, spec, more = {}) {
    const t = await world.tenant();
    await t.secret("input", { pem: privateKey.export({ type: "pkcs1", format: "pem" }), seed: SEED });
    await t.serviceAccount("app");
    await t.generator(kind, "it", spec);
    await t.externalSecret("app", { dataFrom: [generated(kind, "it")], ...more });
    return t;
  }
  const app = (installID, more = {}) => ({
    ...{ url: github.url, appID: "7", installID, ...more },
    auth: { privateKey: { secretRef: { name: "input", key: more.key ?? "pem" } } },
    key: undefined,
  });

  test("GithubAccessToken signs as the app, and asks for the repositories and permissions", async () => {
    const t = await using("GithubAccessToken", app("1", { repositories: ["shop"], permissions: { contents: "read" } }));
    await t.holds("app", { token: "7 1 shop read" });
  });

  test("a GitHub token is replaced before it expires", differs("credential-end"), async () => {
    const t = await using("GithubAccessToken", app("3"));
    await t.ready("app");
    await t.settled();
    const { token } = await t.data("app");
    await eventually(async () => expect((await t.data("app")).token).not.toBe(token));
  });

  test.for([
    [app("404"), /refused the login.*\(404\). Check appID, installID/],
    [app("1", { key: "seed" }), /auth.privateKey holds no RSA private key/],
    [app("../user"), /installID must be a number/],
  ])("a faulty GithubAccessToken is explained: %#", extension, async ([spec, message]) => {
    await (await using("GithubAccessToken", spec)).failing("app", message);
  });

  const serviceAccountRef = { name: "app", audiences: ["registry"] };
  const tokenFor = (t, path, as) =>
    jwtWith({ exp: EXPIRY, path, sub: `system:serviceaccount:${t.ns}:app`, aud: ["registry"], as });

  test("QuayAccessToken trades a ServiceAccount's token for a robot's", async () => {
    const t = await using("QuayAccessToken", { url: registry.url, robotAccount: "shop+ci", serviceAccountRef });
    const auth = base64(`shop+ci:${tokenFor(t, "/oauth2/federation/robot/token", "shop+ci")}`);
    await t.holds("app", { registry: new URL(registry.url).host, auth, expiry: String(EXPIRY) });
  });

  test("CloudsmithAccessToken trades one for a service's", async () => {
    const spec = { apiUrl: `${registry.url}/`, orgSlug: "shop", serviceSlug: "ci", serviceAccountRef };
    const t = await using("CloudsmithAccessToken", spec);
    await t.holds("app", { auth: base64(`token:${tokenFor(t, "/openid/shop/", "ci")}`), expiry: String(EXPIRY) });
  });

  // The seed, the times and the codes are those of RFC 6238's appendix B.
  test.for([
    [{ when: "1970-01-01T00:00:59Z", length: 8 }, "94287082", "1"],
    [{ when: "2005-03-18T01:58:29Z", length: 8, algorithm: "sha256" }, "07081804", "1"],
    [{ when: "2009-02-13T23:31:30Z" }, "005924", "30"],
  ])("MFA at %o", async ([spec, token, timeLeft]) => {
    const t = await using("MFA", { secret: { name: "input", key: "seed" }, ...spec });
    await t.holds("app", { token, timeLeft });
  });

  test("an MFA code is replaced when its period ends", differs("credential-end"), async () => {
    const t = await using("MFA", { secret: { name: "input", key: "seed" }, timePeriod: 2, length: 9 });
    await t.ready("app");
    await t.settled();
    const { token } = await t.data("app");
    await eventually(async () => expect((await t.data("app")).token).not.toBe(token));
  });

  test("Fake gives its data, and follows an edit at the next sync", async () => {
    const t = await using("Fake", { data: { user: "shop" } });
    await t.holds("app", { user: "shop" });
    await t.generator("Fake", "it", { data: { name: "bank" } });
    await t.settled();
    await t.force("app");
    await t.holds("app", { name: "bank" });
  });
}
