import { expect } from "vitest";
import { base64Of, eventually } from "../support/index.ts";

export const REFLECTOR = "reflector.v1.k8s.emberstack.com/";

export const reflector = (annotations) =>
  Object.fromEntries(Object.entries(annotations).map(([name, value]) => [REFLECTOR + name, value]));

/** A Secret that may be mirrored anywhere, by hand. */
export const source = (namespace, name, values, { type, annotations, labels } = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: {
    namespace,
    name,
    labels,
    annotations: { ...reflector({ "reflection-allowed": "true" }), ...annotations },
  },
  type,
  data: base64Of(values),
});

/** A Secret that is mirrored automatically into the namespaces that match. */
export const autoSource = (namespace, name, namespaces, values, { annotations, ...rest } = {}) =>
  source(namespace, name, values, {
    ...rest,
    annotations: {
      ...reflector({ "reflection-auto-enabled": "true", "reflection-auto-namespaces": namespaces }),
      ...annotations,
    },
  });

export const placeholder = (namespace, name, reflects, { annotations, labels, ...fields } = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { namespace, name, labels, annotations: { ...reflector({ reflects }), ...annotations } },
  ...fields,
});

/** Waits for a Warning about an object, and resolves to its message. */
export const warning = (cluster, namespace, name, message) =>
  eventually(async () => {
    const messages = (await cluster.events(namespace, name))
      .filter(({ type }) => type === "Warning")
      .map((event) => event.message);
    expect(messages).toContainEqual(expect.stringMatching(message));
    return messages.find((text) => message.test(text));
  });
