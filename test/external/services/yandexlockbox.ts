import { constants, verify } from "node:crypto";
import { expect, test } from "vitest";
import { SharedObjects } from "../../../src/remote/shared.ts";
import { startMock } from "../mock.ts";
import { rsaKeyPair } from "../../support/rsa.ts";

const { publicKey, privateKey } = rsaKeyPair();
const KEY = {
  id: "key-id",
  service_account_id: "account",
  // Yandex Cloud puts a line of its own before the PEM.
  private_key: `A line with the key's ID <key-id>\n${privateKey.export({ type: "pkcs8", format: "pem" })}`,
};
const refusal = (status, code) => ({ status, json: { code, message: "refused" } });

async function start() {
  const secrets = new Map();

  function logIn(jwt) {
    const [header, claims, signature] = jwt.split(".").map((part) => Buffer.from(part, "base64url"));
    const key = { key: publicKey, padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 };
    const { alg, kid, iss, aud, iat, exp } = { ...JSON.parse(header), ...JSON.parse(claims) };
    const isValid =
      verify("sha256", Buffer.from(jwt.slice(0, jwt.lastIndexOf("."))), key, signature) &&
      [alg, kid, iss, aud].join() === "PS256,key-id,account,https://iam.api.cloud.yandex.net/iam/v1/tokens" &&
      exp - iat <= 3600;
    const expiresAt = new Date(Date.now() + 12 * 3600_000).toISOString();
    return isValid ? { json: { iamToken: "of-key", expiresAt } } : refusal(401, 16);
  }

  function handle({ path, query, headers, json }) {
    const address = new URL(mock.url).host;
    if (path === "/endpoints")
      return { json: { endpoints: ["iam", "lockbox-payload"].map((id) => ({ id, address })) } };
    if (path === "/iam/v1/tokens") return logIn(json.jwt);
    if (!/^Bearer of-(key|instance)$/.test(headers.authorization)) return refusal(401, 16);
    const byName = path === "/lockbox/v1/secrets:getEx";
    if (byName && query["folderAndName.folderId"] !== "folder") return refusal(403, 7);
    const id = byName ? query["folderAndName.secretName"] : /^\/lockbox\/v1\/secrets\/(.+)\/payload$/.exec(path)[1];
    const { versionId = "current" } = query;
    const values = secrets.get(id)?.[versionId];
    if (!values) return refusal(404, 5);
    const base64 = (value) => Buffer.from(value).toString("base64");
    const entries = byName
      ? Object.fromEntries(Object.entries(values).map(([key, value]) => [key, base64(value)]))
      : Object.entries(values).map(([key, value]) =>
          Buffer.isBuffer(value) ? { key, binaryValue: base64(value) } : { key, textValue: value },
        );
    return { json: { versionId, entries } };
  }

  const mock = await startMock(handle, { tls: true });
  const metadata = await startMock(({ headers }) =>
    headers["metadata-flavor"] ? { json: { access_token: "of-instance", expires_in: 3600 } } : undefined,
  );
  const { stop } = mock;
  mock.stop = () => [stop(), metadata.stop()];
  return {
    mock,
    metadata,
    secrets,
    env: { YC_METADATA_ADDR: new URL(metadata.url).host },
    plant: (key, values) => secrets.set(key, { current: values }),
    config: (ref) => ({
      apiEndpoint: new URL(mock.url).host,
      auth: { authorizedKeySecretRef: ref(JSON.stringify(KEY)) },
      caProvider: { certSecretRef: ref(mock.ca) },
    }),
  };
}

function alone(connect, { mock, metadata, secrets }) {
  const byName = (folderID) => ({ fetching: { byName: { folderID } } });
  const read = async (changes, options = {}, connection?) =>
    (await connect(changes, connection)).read("mixed", options);
  secrets.set("mixed", { current: { text: "<a>", bytes: Buffer.of(255, 0) }, old: { text: "old" } });

  test("the whole secret has bytes in base64, and by name every entry counts as bytes", async () => {
    const [plain, named] = [await read({}), await read(byName("folder"))];
    expect(`${plain.whole()}`).toBe('{"bytes":"/wA=","text":"\\u003ca\\u003e"}');
    expect(`${named.whole()}`).toBe('{"bytes":"/wA=","text":"PGE+"}');
    for (const secret of [plain, named])
      expect([secret.property("bytes"), `${secret.property("text")}`]).toEqual([Buffer.of(255, 0), "<a>"]);
    for (const changes of [{}, byName("folder")])
      expect(`${(await read(changes, { version: "old" })).property("text")}`).toBe("old");
  });

  test("one lookup of the servers and one login serve all stores of a key", async () => {
    const [shared, sent] = [new SharedObjects(), mock.requests.length];
    for (const changes of [{}, byName("folder")]) await read(changes, {}, { shared });
    const paths = mock.requests.slice(sent).map(({ path }) => path);
    expect(paths.filter((path) => !path.startsWith("/lockbox"))).toEqual(["/endpoints", "/iam/v1/tokens"]);
  });

  test("a faulty store or key is refused with its cure", async () => {
    const withKey = (key) => ({ auth: { authorizedKeySecretRef: { name: JSON.stringify(key) } } });
    for (const [changes, message] of [
      [byName("other"), /lockbox.payloadViewer/],
      [byName(""), /folderID/],
      [{ fetching: {} }, /needs byID/],
      [{ apiEndpoint: mock.url }, /apiEndpoint must be such as/],
      [withKey({}), /holds no authorized key/],
      [withKey({ ...KEY, id: "deleted" }), /service account still exist/],
    ])
      await expect(read(changes)).rejects.toThrow(message);
    await expect((await connect()).read("a/../mixed", {})).rejects.toThrow(/must be a secret's ID/);
  });

  test("the instance's token goes only to a server that an administrator has named", async () => {
    const allowed = { operatorIdentity: () => ({}) };
    for (const access of [{}, allowed])
      await expect(read({ auth: {} }, {}, { access })).rejects.toMatchObject({ reason: "OperatorIdentity" });
    expect(metadata.requests).toEqual([]);
    await read({ auth: {} }, {}, { access: { ...allowed, trusted: true } });
    expect(mock.requests.at(-1).headers.authorization).toBe("Bearer of-instance");
  });
}

export const service = {
  name: "yandexlockbox",
  title: "Yandex Lockbox",
  start,
  traits: { extractsAll: true },
  neverMissing: true,
  notOnPeer: "it speaks gRPC",
  alone,
};
