import { expect } from "vitest";
import { eventually } from "./eventually.ts";

export const textOf = (secret) =>
  secret &&
  Object.fromEntries(
    Object.entries(secret.data ?? {}).map(([key, value]) => [key, Buffer.from(value, "base64").toString()]),
  );

export const base64Of = (values) =>
  Object.fromEntries(Object.entries(values).map(([key, value]) => [key, Buffer.from(value).toString("base64")]));

/** Waits until a Secret holds exactly these values, and resolves to it. */
export const secretWith = (cluster, namespace, name, values) =>
  eventually(async () => {
    const secret = await cluster.get("Secret", namespace, name);
    expect(textOf(secret)).toEqual(values);
    return secret;
  });

export const gone = (cluster, kind, namespace, name) =>
  eventually(async () => expect(await cluster.get(kind, namespace, name)).toBeUndefined());
