import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { Account } from "./aws/account.ts";
import { WriteRefused } from "./connection.ts";
import { Server } from "./http.ts";

const environment = { readOnly: true, timeoutMs: 5000, allowedServers: [], measure: (_, _call, ask) => ask() };

test("a read-only run sends a server only GETs and requests that change nothing", async () => {
  const seen = [];
  const listener = createServer((request, reply) => reply.end(String(seen.push(request.method))));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const server = new Server(`http://127.0.0.1:${listener.address().port}`, {}, { access: {}, environment });
  onTestFinished(() => (server.close(), listener.close()));
  const send = (method, changesNothing) => server.send({ method, path: "/", headers: {}, changesNothing });

  for (const method of ["POST", "PUT", "PATCH", "DELETE"]) await expect(send(method)).rejects.toThrow(WriteRefused);
  await send("GET");
  await send("POST", true);
  expect(seen).toEqual(["GET", "POST"]);
});

test("a read-only run sends AWS only reads and STS calls", async () => {
  const account = new Account("eu-west-1", environment, 0, () => () => Promise.reject(new Error("unused")));
  const seen = [];
  const call = (action) => account.call(action, async () => seen.push(action));
  for (const action of ["secretsmanager:PutSecretValue", "secretsmanager:TagResource", "ssm:DeleteParameter"]) {
    await expect(call(action)).rejects.toThrow(WriteRefused);
  }
  const allowed = ["sts:AssumeRole", "ssm:DescribeDocument", "ecr:GetAuthorizationToken", "credentials"];
  for (const action of allowed) await call(action);
  expect(seen).toEqual(allowed);
});
