// What every provider must do. A store with a real server or an emulator is a row of `stores`, and one with a mock a file in services/.
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { ecrToken } from "../../src/features/external/generators/ecr.ts";
import { vaultDynamicSecret } from "../../src/features/external/generators/vault.ts";
import { providers } from "../../src/features/external/providers/index.ts";
import { SharedObjects } from "../../src/remote/shared.ts";
import { pushTo } from "../../src/features/external/push/remote.ts";
import { freePort, startCluster, startMoto } from "../support/index.ts";
import { awsClients } from "./aws-clients.ts";
import { connectionFor, source, underContract } from "./contract.ts";
import { readOnlyStore } from "./read-only-store.ts";
import { services } from "./services.ts";
import { serve } from "./world.ts";

let cluster, moto;
const shared = new SharedObjects();
const region = "eu-west-1";
const definitions = new Map([...providers, ["readOnly", readOnlyStore]]);

beforeAll(async () => {
  [cluster, moto] = await Promise.all([startCluster({ crds: "none", vault: true }), startMoto()]);
  await cluster.vault.request("POST", "sys/mounts/old", { type: "kv" });
  const isolated = { AWS_CONFIG_FILE: "/dev/null", AWS_SHARED_CREDENTIALS_FILE: "/dev/null", AWS_PROFILE: undefined };
  for (const [name, value] of Object.entries({ ...moto.env, ...isolated })) vi.stubEnv(name, value);
});
afterAll(async () => {
  shared.close();
  await Promise.all([cluster?.stop(), moto?.stop()]);
});

const connection = (retry?, options?) =>
  connectionFor({
    ...options,
    shared,
    retry,
    environment: { cluster: { url: cluster.server, ca: Buffer.from(cluster.ca) } },
  });

function connect(name, config, retry?, options?) {
  const definition = definitions.get(name);
  return definition.connect(definition.schema.parse(config), connection(retry, options));
}

const vault = (path, version) => () => ({
  server: cluster.vault.url,
  path,
  version,
  auth: { tokenSecretRef: { name: cluster.vault.token } },
});
const aws =
  (service, id = "id") =>
  () => ({
    service,
    region,
    secretsManager: { forceDeleteWithoutRecovery: true },
    auth: { secretRef: { accessKeyIDSecretRef: { name: id }, secretAccessKeySecretRef: { name: "key" } } },
  });
const inVault = (path, wrap) => (key, values) => cluster.vault.request("POST", `${path}/${key}`, wrap(values));
const inKv2 = inVault("secret/data", (data) => ({ data }));
const planted = [];

// Each returns the store's configuration with a fault in it. `url` is where nothing listens.
const vaultFaults = {
  refusal: (config) => ({ ...config, auth: { tokenSecretRef: { name: "revoked" } } }),
  outage: (config, url) => ({ ...config, server: url }),
};
/** The emulator accepts any credentials, so a stand-in refuses. */
function awsFaults(variable) {
  const at = (config, url, context) => {
    vi.stubEnv(variable, url);
    context.onTestFinished(() => void vi.stubEnv(variable, undefined));
    return aws(config.service, url)();
  };
  const refuse = (_request, response) => response.writeHead(400).end('{"__type":"AccessDeniedException"}');
  return { refusal: async (config, _url, context) => at(config, await serve(context, refuse), context), outage: at };
}

// contract.ts describes a row. Its `faults` spoil the configuration, so that a read is refused or finds no server.
const stores = [
  {
    title: "Vault KV v2",
    name: "vault",
    config: vault("secret", "v2"),
    plant: inKv2,
    faults: vaultFaults,
    creates: "properties",
  },
  {
    title: "Vault KV v1",
    name: "vault",
    config: vault("old", "v1"),
    plant: inVault("old", (values) => values),
    faults: vaultFaults,
    checkAndSet: false,
    ignoresVersions: true,
  },
  {
    title: "openBao",
    name: "openBao",
    config: vault("secret", "v2"),
    plant: inKv2,
    faults: vaultFaults,
    prefix: "bao-",
    creates: "properties",
  },
  {
    title: "Secrets Manager",
    name: "aws",
    config: aws("SecretsManager"),
    plant: (Name, values) =>
      awsClients(moto.url, region).secrets.createSecret({ Name, SecretString: JSON.stringify(values) }),
    faults: awsFaults("AWS_SECRETSMANAGER_ENDPOINT"),
    creates: "properties",
    page: 100,
    nameOf: (field) => field.replaceAll(".", "\\."),
  },
  {
    title: "Parameter Store",
    name: "aws",
    config: aws("ParameterStore"),
    plant: (Name, values) =>
      awsClients(moto.url, region).parameters.putParameter({ Name, Value: JSON.stringify(values), Type: "String" }),
    faults: awsFaults("AWS_SSM_ENDPOINT"),
    prefix: "/contract/",
    creates: "secrets",
    page: 10,
    ignoresProperty: true,
  },
  {
    title: "Kubernetes",
    name: "kubernetes",
    config: () => ({ auth: { token: { bearerToken: { name: cluster.token } } } }),
    plant: (name, stringData) => cluster.create({ kind: "Secret", metadata: { name }, stringData }),
    faults: {
      refusal: () => ({ auth: { token: { bearerToken: { name: "revoked" } } } }),
      outage: (config, url) => ({ ...config, server: { url } }),
    },
    page: 50,
    binary: true,
    ignoresVersions: true,
  },
  {
    title: "fake",
    name: "fake",
    config: () => ({ data: planted }),
    plant: (key, values) => planted.push({ key, value: JSON.stringify(values) }),
    ignoresProperty: true,
    binary: true,
  },
  {
    title: "a read-only store",
    name: "readOnly",
    config: vault("secret", "v2"),
    plant: inKv2,
    faults: vaultFaults,
    prefix: "read-only-",
  },
];

test("every provider is under contract", () => {
  expect(new Set([...stores, ...services].map(({ name }) => name))).toEqual(new Set(definitions.keys()));
});

// The fake store has no server and no credentials to fail.
describe.for(stores.filter(({ name }) => name !== "fake"))("$title: a failure is not absence", (store) => {
  test.for([
    ["refusal", /^(Denied|LoginFailed)$/],
    ["outage", /^Unreachable$/],
  ])("%s", async ([fault, reason], context) => {
    const asks = [(provider) => provider.read("absent", {}), (provider) => provider.find({ name: {} }, () => true)];
    if (!definitions.get(store.name).readOnly) asks.push((provider) => provider.open("absent", undefined));
    if (!(await connect(store.name, store.config())).find) asks.splice(1, 1);
    const config = await store.faults[fault](store.config(), `http://127.0.0.1:${await freePort()}`, context);
    for (const ask of asks) {
      const asking = connect(store.name, config, { maxRetries: 0 }).then(ask);
      await expect(asking).rejects.toMatchObject({ reason: expect.stringMatching(reason) });
    }
  });
});

describe.concurrent.for(stores)("$title", ({ name, config, ...row }) =>
  underContract({
    ...row,
    readOnly: definitions.get(name).readOnly,
    open: (options) => connect(name, config(), undefined, options),
  }),
);

describe("faults that the real parts do not show on demand", () => {
  /** Answers with each of the errors in turn, and then with a value. */
  async function awsAnswering(context, errors, retry?) {
    const url = await serve(context, (_request, response) => {
      const type = errors.shift();
      response.writeHead(type ? 400 : 200, { "content-type": "application/x-amz-json-1.1" });
      response.end(JSON.stringify(type ? { __type: type, message: "quoted-input" } : { SecretString: "value" }));
    });
    vi.stubEnv("AWS_SECRETSMANAGER_ENDPOINT", url);
    context.onTestFinished(() => void vi.stubEnv("AWS_SECRETSMANAGER_ENDPOINT", undefined));
    return connect("aws", aws("SecretsManager", url)(), retry);
  }

  test("a request that AWS throttles is repeated", async (context) => {
    const provider = await awsAnswering(context, ["ThrottlingException"]);
    expect((await provider.read("app", {})).whole().toString()).toBe("value");
  });

  test("AWS's refusals name the action, and are not absence", async (context) => {
    const provider = await awsAnswering(context, ["AccessDeniedException", "ThrottlingException"], { maxRetries: 0 });
    await expect(provider.read("app", {})).rejects.toThrow(/^AWS secretsmanager:GetSecretValue was denied\./);
    await expect(provider.read("app", {})).rejects.toThrow(/^AWS secretsmanager:GetSecretValue is being throttled\.$/);
  });

  test("an ECR token carries its end, so that it is replaced in time", async (context) => {
    const expiresAt = Math.floor(Date.now() / 1000) + 12 * 3600;
    const url = await serve(context, (_request, response) =>
      response.end(JSON.stringify({ authorizationData: [{ authorizationToken: btoa("AWS:a:b"), expiresAt }] })),
    );
    vi.stubEnv("AWS_ECR_ENDPOINT", url);
    context.onTestFinished(() => void vi.stubEnv("AWS_ECR_ENDPOINT", undefined));
    const { values, expires } = await ecrToken.generate(aws("", url)(), connection());
    expect([values.get("password").toString(), expires]).toEqual(["a:b", expiresAt * 1000]);
  });

  test("two Vault namespaces are two origins, even with one accessor", async (context) => {
    const server = await serve(context, (_request, response) =>
      response.end('{"data":{"accessor":"kv_1","options":{"version":"2"}}}'),
    );
    const originIn = async (namespace) =>
      (await connect("vault", { server, path: "secret", namespace })).creation.origin("app");
    expect((await originIn("shop")).server).not.toBe((await originIn("bank")).server);
  });

  test("without retrySettings, a 412 is repeated for any request, and a 5xx only for a read", async (context) => {
    const [statuses, methods] = [[502, 412, 200, 412, 500], []];
    const server = await serve(context, ({ url, method }, response) => {
      if (url.endsWith("/app")) methods.push(method);
      response.writeHead((url.endsWith("/app") && statuses.shift()) || 200).end('{"data":{"data":{},"metadata":{}}}');
    });
    const provider = await connect("vault", { server, path: "secret" });
    await provider.read("app", {});
    await expect(provider.creation.add("app", new Map([["a", "b"]]))).rejects.toThrow(/500/);
    expect(methods).toEqual(["GET", "GET", "GET", "POST", "POST"]);
  });

  test.for([
    [{ readYourWrites: true }, "state", undefined],
    [{ forwardInconsistent: true }, "state", undefined],
    [{ readYourWrites: true, forwardInconsistent: true }, "state", "forward-active-node"],
    [{}, undefined, undefined],
  ])("the consistency headers for %o", async ([settings, index, inconsistent], context) => {
    let last;
    const server = await serve(context, ({ headers }, response) => {
      last = headers;
      response.writeHead(200, { "x-vault-index": "state" }).end('{"data":{"data":{},"metadata":{}}}');
    });
    const provider = await connect("vault", { server, path: "secret", ...settings });
    for (const key of ["first", "second"]) await provider.read(key, {});
    expect([last["x-vault-index"], last["x-vault-inconsistent"]]).toEqual([index, inconsistent]);
  });

  test.for([{ readYourWrites: true }, { forwardInconsistent: true }])(
    "a default Vault serves a store with %o",
    async (one) => {
      expect(await (await connect("vault", { ...vault("secret", "v2")(), ...one })).validate()).toBe(true);
    },
  );

  test("retrySettings repeats a read that Vault failed", async (context) => {
    const statuses = [502, 429];
    const server = await serve(context, ({ url }, response) => {
      response
        .writeHead((url.endsWith("/app") && statuses.shift()) || 200)
        .end('{"data":{"data":{"a":"b"},"metadata":{}}}');
    });
    const provider = await connect("vault", { server, path: "secret" }, { maxRetries: 2, retryInterval: "1ms" });
    expect((await provider.read("app", {})).whole().toString()).toBe('{"a":"b"}');
  });
});

describe("an AWS identity with few rights", () => {
  /** The emulator checks no policy, so a stand-in in front of it denies what `denies` matches. */
  async function limited(context, service, denies) {
    const url = await serve(context, async (request, response) => {
      const body = await text(request);
      const { "x-amz-target": target, authorization, "content-type": type } = request.headers;
      if (denies.test(`${target} ${body}`)) return response.writeHead(400).end('{"__type":"AccessDeniedException"}');
      const headers = { "x-amz-target": target, authorization, "content-type": type };
      const reply = await fetch(moto.url, { method: "POST", headers, body });
      response.writeHead(reply.status).end(await reply.text());
    });
    const variable = service === "ParameterStore" ? "AWS_SSM_ENDPOINT" : "AWS_SECRETSMANAGER_ENDPOINT";
    vi.stubEnv(variable, url);
    context.onTestFinished(() => void vi.stubEnv(variable, undefined));
    // An access key of its own keeps this client, with its endpoint, apart from those of other tests.
    return connect("aws", aws(service, `id${new URL(url).port}`)());
  }

  test.for(["GetParametersByPath", "DescribeParameters"])(
    "finds parameters without ssm:%s",
    async (action, context) => {
      const [Name, Tags] = [`/few/${action}/app`, [{ Key: "few", Value: action }]];
      await awsClients(moto.url, region).parameters.putParameter({ Name, Value: "one", Type: "String", Tags });
      const provider = await limited(context, "ParameterStore", new RegExp(`^AmazonSSM.${action} `));
      for (const query of [{ path: `/few/${action}`, name: {} }, { tags: { few: action } }])
        expect([...(await provider.find(query, () => true)).keys()]).toEqual([Name]);
    },
  );

  test("pushes a property without secretsmanager:UpdateSecretVersionStage", async (context) => {
    const provider = await limited(context, "SecretsManager", /UpdateSecretVersionStage/);
    const destination = { provider, key: "few-rights", options: undefined, namespace: "shop" };
    for (const property of ["a", "b"]) await pushTo(destination, [{ property, value: Buffer.from("1"), source }], true);
    expect((await provider.read("few-rights", {})).whole().toString()).toBe('{"a":"1","b":"1"}');
  });

  test("a search by tags leaves out what it may not read, and says so", async (context) => {
    const { secrets } = awsClients(moto.url, region);
    for (const Name of ["few-open", "few-closed"])
      await secrets.createSecret({ Name, SecretString: "one", Tags: [{ Key: "few", Value: "yes" }] });
    const provider = await limited(context, "SecretsManager", /GetSecretValue.*few-closed/);
    expect([...(await provider.find({ tags: { few: "yes" } }, () => true)).keys()]).toEqual(["few-open"]);
    expect([...provider.remarks.omissions]).toEqual(['the identity may not read "few-closed".']);
  });
});

test("Vault's kubernetes auth uses a stored token when none can be requested", async (context) => {
  const logins = [];
  const server = await serve(context, async (request, response) => {
    if (request.url.endsWith("/login")) logins.push(JSON.parse(await text(request)).jwt);
    response.end('{"auth":{"client_token":"t"}}');
  });
  const account = {
    id: "shop/app",
    token: () => Promise.reject(new Error("denied")),
    storedToken: async () => "stored",
  };
  const { access, environment } = connection();
  const config = { server, auth: { kubernetes: { role: "app", serviceAccountRef: { name: "app" } } } };
  const { schema, connect } = providers.get("vault");
  await (
    await connect(schema.parse(config), { environment, access: { ...access, serviceAccount: () => account } })
  ).validate();
  expect(logins).toEqual(["stored"]);
});

describe("a 200 reply of the wrong shape is a failure", () => {
  const invalid = { reason: "InvalidReply" };
  const shapeless = ["{}", "<html>Sign in</html>", "[]", '{"data":{}}', '{"data":"text"}'];
  const asks = {
    read: (provider) => provider.read("app", {}),
    find: (provider) => provider.find({ name: {} }, () => true),
    open: (provider) => provider.open("app", undefined),
    metadata: (provider) => provider.read("app", { metadata: true }),
  };
  const vaultAt = (version) => (server) => connect("vault", { ...vault("secret", version)(), server });
  const awsAt = (service, variable) => (url, context) => {
    vi.stubEnv(variable, url);
    context.onTestFinished(() => void vi.stubEnv(variable, undefined));
    return connect("aws", aws(service, url)());
  };
  const kubernetesAt = (url) =>
    connect("kubernetes", { server: { url }, auth: { token: { bearerToken: { name: "token" } } } });
  const notFound = (__type) => [400, JSON.stringify({ __type })];

  /** `absent` is the store's true answer to a read of a secret that it lacks. */
  const cases = [
    {
      title: "Vault KV v2",
      at: vaultAt("v2"),
      more: ['{"data":{"metadata":{"version":1}}}', '{"data":{"data":[],"metadata":{},"keys":"app"}}'],
      absent: [404, '{"errors":[]}'],
    },
    { title: "Vault KV v1", at: vaultAt("v1"), skip: "metadata", absent: [404, '{"errors":[]}'] },
    {
      title: "Secrets Manager",
      at: awsAt("SecretsManager", "AWS_SECRETSMANAGER_ENDPOINT"),
      more: ['{"SecretList":[{}]}'],
      absent: notFound("ResourceNotFoundException"),
    },
    {
      title: "Parameter Store",
      at: awsAt("ParameterStore", "AWS_SSM_ENDPOINT"),
      more: ['{"Parameter":{},"Parameters":[{"Name":"app"}]}'],
      absent: notFound("ParameterNotFound"),
    },
    {
      title: "Kubernetes",
      at: kubernetesAt,
      more: ['{"kind":"Status","metadata":{}}', '{"items":[{}]}'],
      absent: [404, '{"reason":"NotFound","details":{"kind":"secrets"}}'],
    },
  ];

  test.for(cases)("$title: reading", async ({ at, more = [], skip }, context) => {
    let body;
    const provider = await at(await serve(context, (_request, response) => response.end(body)), context);
    for (body of [...shapeless, ...more]) {
      for (const [name, ask] of Object.entries(asks).filter(([name]) => name !== skip))
        await expect(ask(provider), `${name} of ${body}`).rejects.toMatchObject(invalid);
    }
  });

  test.for(cases)("$title: writing", async ({ title, at, absent: [status, body] }, context) => {
    const url = await serve(context, ({ method, url, headers }, response) => {
      const version = title.at(-1);
      if (url.includes("/sys/")) response.end(JSON.stringify({ data: { accessor: "kv", options: { version } } }));
      else if (method === "GET" || /Get|Describe/.test(headers["x-amz-target"])) response.writeHead(status).end(body);
      else response.end("{}");
    });
    const destination = { provider: await at(url, context), key: "app", options: undefined, namespace: "shop" };
    await expect(pushTo(destination, [{ property: "a", value: Buffer.from("1"), source }], true)).rejects.toMatchObject(
      invalid,
    );
  });

  test("for a generator that allows an empty response", async (context) => {
    const server = await serve(context, (_request, response) => response.end("<html>Sign in</html>"));
    const spec = { provider: { ...vault("secret", "v2")(), server }, path: "db/creds/app", allowEmptyResponse: true };
    const generating = vaultDynamicSecret.generate(vaultDynamicSecret.schema.parse(spec), connection());
    await expect(generating).rejects.toMatchObject(invalid);
  });
});
