import * as z from "zod";
import { dig, textOf } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import type { Reply } from "../../../../remote/http.ts";
import { Service, type Call, type ServiceSettings } from "../../../../remote/service.ts";
import type { Find } from "../../api/external-secret.ts";
import { byPath, documentOf } from "../documents.ts";
import { Once } from "../once.ts";
import type { Provider } from "../provider.ts";
import { NO_CREATION, type GitlabConfig } from "./schema.ts";

const variable = z.object({ key: z.string(), value: z.string().nullable(), environment_scope: z.string().optional() });
const group = z.object({ id: z.number(), full_path: z.string() });

const OWNERS = {
  projects: { get: "ProjectVariableGet", list: "ProjectVariablesList", role: "Maintainer of the project" },
  groups: { get: "GroupVariableGet", list: "GroupVariablesList", role: "Owner of the group" },
};
interface Owner {
  kind: keyof typeof OWNERS;
  id: string;
}

const pathOf = ({ kind, id }: Owner) => `/${kind}/${encodeURIComponent(id).replaceAll(".", "%2E")}`;
const callFor = (owner: Owner, verb: "get" | "list", suffix = ""): Call => ({
  name: OWNERS[owner.kind][verb],
  path: `${pathOf(owner)}/variables${suffix}`,
  needs: `the scope read_api, and the role ${OWNERS[owner.kind].role}`,
});

const isAnyScope = (scope: string | undefined) => !scope || scope === "*";
const notFound = ({ status, body }: Reply) => (status === 404 ? textOf(dig(body, "message")) : "");
const lacksOwner = (reply: Reply) => /\b(Project|Group) Not Found/i.test(notFound(reply));
const isAbsent = (reply: Reply) => notFound(reply) !== "" && !lacksOwner(reply);

const explain: ServiceSettings["explain"] = (reply) => {
  if (lacksOwner(reply))
    return new Problem(
      "InvalidSpec",
      "GitLab shows this token no such project or group. Check projectID and groupIDs.",
    );
  if (reply.status !== 409) return undefined;
  return new Problem("InvalidSpec", "the variable exists in several environment scopes. Set the store's environment.");
};

/** A key may spell `_` as `-`. Path limits use the dash, since that is how a namespace's name has it. */
const locate = (key: string) => key.replaceAll("_", "-");

function scopeFor({ name, path, tags }: Find, environment: string | undefined): string | undefined {
  const { environment_scope: tagged, ...others } = tags ?? {};
  if (!name || path !== undefined || Object.keys(others).length > 0)
    throw new Problem(
      "Unsupported",
      "GitLab's variables are found by name, with no path, and no tag but environment_scope.",
    );
  if (!isAnyScope(environment) && !isAnyScope(tagged))
    throw new Problem("InvalidSpec", "the store has an environment already. Remove the tag environment_scope.");
  return tags ? tagged : environment;
}

export async function connectGitlab(spec: GitlabConfig, connection: Connection): Promise<Provider> {
  const { projectID, groupIDs = [], inheritFromGroups, environment } = spec;
  if (inheritFromGroups ? !projectID || groupIDs.length > 0 : !projectID && groupIDs.length === 0)
    throw new Problem("InvalidSpec", "set projectID, groupIDs or both. inheritFromGroups goes with projectID alone.");
  const token = await credential(connection.access, spec.auth.SecretRef.accessToken);
  const url = `${(spec.url || "https://gitlab.com").replace(/(\/api\/v4)?\/?$/, "")}/api/v4`;
  const tls = { ca: await connection.access.certificates(spec) };
  const login = { identity: token, logIn: token, authorize: () => ({ "private-token": token }) };
  const service = new Service({ provider: "gitlab", title: "GitLab", url, tls, explain, ...login }, connection);

  async function* all<Item>(call: Call, shape: z.ZodType<Item>) {
    const page = (number: string) => ({ query: { per_page: "100", page: number } });
    const next = (_items: unknown, { headers }: Reply) =>
      headers["x-next-page"] ? page(String(headers["x-next-page"])) : undefined;
    for await (const items of service.pages({ ...call, ...page("1") }, z.array(shape), next)) yield* items;
  }

  const project: Owner[] = projectID ? [{ kind: "projects", id: projectID }] : [];
  /** From the outermost to the innermost. */
  const groups = new Once(async (): Promise<Owner[]> => {
    const inherited = [];
    for (const owner of inheritFromGroups ? project : [])
      for await (const each of all({ name: "ListProjectsGroups", path: `${pathOf(owner)}/groups` }, group))
        inherited.push(each);
    inherited.sort((a, b) => a.full_path.length - b.full_path.length);
    return [...groupIDs, ...inherited.map(({ id }) => String(id))].map((id) => ({ kind: "groups", id }));
  });

  /** Beyond the innermost group, External Secrets Operator reads only the scope `*`, so there that comes first. */
  async function* places(): AsyncGenerator<readonly [Owner, string | undefined]> {
    const scopes = isAnyScope(environment) ? [environment || undefined] : [environment, "*"];
    for (const owner of project) yield* scopes.map((scope) => [owner, scope] as const);
    const [innermost, ...outer] = (await groups.get()).toReversed();
    if (innermost) yield* scopes.map((scope) => [innermost, scope] as const);
    for (const scope of scopes.toReversed()) yield* outer.map((owner) => [owner, scope] as const);
  }

  async function variableNamed(name: string) {
    for await (const [owner, scope] of places()) {
      const call = { ...callFor(owner, "get", `/${name}`), query: { "filter[environment_scope]": scope } };
      const found = await service.lookUp(call, variable, isAbsent);
      if (found) return found;
    }
    return undefined;
  }

  return {
    creation: { refused: NO_CREATION },
    locate,
    async validate() {
      for (const owner of [...project, ...(await groups.get())])
        await service.ask({ ...callFor(owner, "list"), query: { per_page: "1" } }, z.array(variable));
      return true;
    },
    async read(key) {
      if (!/^[\w-]+$/.test(key)) throw new Problem("InvalidSpec", "a variable's name has only letters, digits and _.");
      const found = await variableNamed(key.replaceAll("-", "_"));
      if (!found) return undefined;
      if (!found.value) throw new Problem("InvalidValue", "the variable is empty, or hidden. Give it a visible value.");
      return documentOf(Buffer.from(found.value), undefined, byPath);
    },
    async find(query, wanted) {
      const scope = scopeFor(query, environment);
      const found = new Map<string, Buffer>();
      const scopedInProject = new Set<string>();
      for (const owner of [...(await groups.get()), ...project]) {
        for await (const { key, value, environment_scope: its } of all(callFor(owner, "list"), variable)) {
          // Among groups, the first variable for every scope stays, as under External Secrets Operator.
          const yields = (owner.kind === "groups" ? found : scopedInProject).has(key);
          const applies = isAnyScope(its) ? !yields : isAnyScope(scope) || its === scope;
          if (!applies || !(await wanted(key, locate(key)))) continue;
          found.set(key, Buffer.from(value ?? ""));
          if (owner.kind === "projects" && !isAnyScope(its)) scopedInProject.add(key);
        }
      }
      return found;
    },
  };
}
