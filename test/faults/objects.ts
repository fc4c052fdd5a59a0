import { base64Of } from "../support/index.ts";
import { STORE } from "./rig.ts";

export const TLS = "kubernetes.io/tls";
export const pair = (value) => ({ "tls.crt": `crt-${value}`, "tls.key": `key-${value}` });

const externalSecret = (metadata, spec) => ({
  apiVersion: "external-secrets.io/v1",
  kind: "ExternalSecret",
  metadata,
  spec,
});

export const plainSecret = (namespace, name, values) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name },
  data: base64Of(values),
});

/** Its password is made in Vault, at `namespace/name`. */
export const createdInVault = (namespace, name, more = {}) =>
  externalSecret(
    { namespace, name, annotations: { "sealwright.dev/create": "true" } },
    {
      secretStoreRef: STORE,
      data: [{ secretKey: "password", remoteRef: { key: `${namespace}/${name}`, property: "password" } }],
      ...more,
    },
  );

export const passwordGenerator = (namespace) => ({
  apiVersion: "generators.external-secrets.io/v1alpha1",
  kind: "Password",
  metadata: { namespace, name: "password" },
  spec: { length: 32, noUpper: false, allowRepeat: true, symbols: 0 },
});

/** Its password comes from `passwordGenerator`, and exists nowhere but in its Secret. */
export const generatedOnce = (namespace, name, target = {}) =>
  externalSecret(
    { namespace, name },
    {
      refreshPolicy: "Periodic",
      refreshInterval: "24h",
      target,
      dataFrom: [{ sourceRef: { generatorRef: { kind: "Password", name: "password" } } }],
    },
  );

/** Pushes the `password` of the Secret of its own name to `namespace/name`. */
export const pushSecret = (namespace, name) => ({
  apiVersion: "external-secrets.io/v1alpha1",
  kind: "PushSecret",
  metadata: { namespace, name },
  spec: {
    deletionPolicy: "Delete",
    secretStoreRefs: [STORE],
    selector: { secret: { name } },
    data: [
      { match: { secretKey: "password", remoteRef: { remoteKey: `${namespace}/${name}`, property: "password" } } },
    ],
  },
});
