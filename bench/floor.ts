// The floor: a process that does only what cannot be avoided. It is told which key opens each value, and needs no login.
import { createPrivateKey, subtle } from "node:crypto";
import http from "node:http";
import { json } from "node:stream/consumers";
import { openBody, readEnvelope } from "../src/features/sealed/cipher.ts";
import { bareClient, inParallel } from "./bare.ts";

const { kind, credentials, vault } = JSON.parse(process.env.FLOOR);
const client = bareClient(credentials);

async function sealedValues() {
  const { items } = await client.get(
    "/api/v1/namespaces/kube-system/secrets?labelSelector=sealedsecrets.bitnami.com/sealed-secrets-key",
  );
  const load = ({ data }) => {
    const der = createPrivateKey(atob(data["tls.key"])).export({ format: "der", type: "pkcs8" });
    return Promise.all(
      [1, 2, 3, 4].map(() => subtle.importKey("pkcs8", der, { name: "RSA-OAEP", hash: "SHA-256" }, false, ["decrypt"])),
    );
  };
  const keys = await Promise.all(items.map(load));
  let turn = 0;
  return async ({ metadata: { namespace, name, labels }, spec }) => {
    const data = {};
    for (const [key, ciphertext] of Object.entries(spec.encryptedData)) {
      const { block, body } = readEnvelope(ciphertext);
      const sessionKey = await subtle.decrypt(
        { name: "RSA-OAEP", label: Buffer.from(`${namespace}/${name}`) },
        keys[labels.key][turn++ % 4],
        block,
      );
      data[key] = openBody(Buffer.from(sessionKey), body).toString("base64");
    }
    return data;
  };
}

function vaultValues() {
  const options = { agent: new http.Agent({ keepAlive: true }), headers: { "x-vault-token": vault.token } };
  const read = async (key) =>
    (await json(await new Promise((resolve) => http.get(`${vault.url}/v1/secret/data/${key}`, options, resolve)))).data
      .data;
  return async ({ metadata, spec }) => {
    const values = spec.data
      ? await Promise.all(spec.data.map(async ({ secretKey, remoteRef }) => [secretKey, (await read(remoteRef.key)).a]))
      : Object.entries(await read(metadata.name));
    return Object.fromEntries(values.map(([key, value]) => [key, btoa(value)]));
  };
}

const [apiVersion, plural, type, valuesOf] =
  kind === "SealedSecret"
    ? ["bitnami.com/v1alpha1", "sealedsecrets", "Synced", await sealedValues()]
    : ["external-secrets.io/v1", "externalsecrets", "Ready", vaultValues()];

await inParallel((await client.get(`/apis/${apiVersion}/${plural}`)).items, async (object) => {
  const { namespace, name, uid } = object.metadata;
  const ownerReferences = [{ apiVersion, kind, name, uid, controller: true }];
  await client.post(`/api/v1/namespaces/${namespace}/secrets`, {
    metadata: { name, ownerReferences },
    data: await valuesOf(object),
  });
  const conditions = [{ type, status: "True", lastTransitionTime: new Date().toISOString() }];
  await client.patch(`/apis/${apiVersion}/namespaces/${namespace}/${plural}/${name}/status`, {
    status: { conditions },
  });
});
client.close();
