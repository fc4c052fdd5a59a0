// A store whose values are in its own spec, for trying things out. What is pushed to it lasts until a restart.
import * as z from "zod";
import { bytesOf } from "../../../formats/json.ts";
import { Problem } from "../../../problem.ts";
import { selectPath } from "../values/property.ts";
import { documentOf, parseDocument } from "./documents.ts";
import { lastValue } from "./edits.ts";
import { Remarks, type Mark, type Provider, type ProviderDefinition } from "./provider.ts";

const schema = z.object({
  data: z.array(z.object({ key: z.string(), value: z.string(), version: z.string().optional() })),
  validationResult: z.int().optional().describe("0 is valid, 1 unknown and 2 an error."),
});
type Config = z.infer<typeof schema>;
type Pushed = Map<string, { value: Buffer; mark: Mark }>;

const MAX_PUSHED_BYTES = 1 << 20;
const refused = "the fake provider has nowhere to keep a created value";

export const fake: ProviderDefinition<Config> = {
  schema,
  cannotCreate: () => refused,
  connect(config, { access, environment }) {
    const store = [access.owner.kind, access.trusted ? "" : access.namespace, access.owner.name].join("/");
    const { pushed } = environment.share(["fake", store], () => ({
      pushed: new Map() as Pushed,
      close: () => undefined,
    }));
    return Promise.resolve(fakeProvider(config, store, pushed));
  },
};

function fakeProvider({ data, validationResult }: Config, store: string, pushed: Pushed): Provider {
  const valueOf = (key: string, version = "") => {
    const entry = data.findLast((item) => item.key === key && (item.version ?? "") === version);
    return entry ? Buffer.from(entry.value) : version ? undefined : pushed.get(key)?.value;
  };
  const remarks = new Remarks();
  /** Unlike the other stores, this one tries a path before a literal name. */
  const select = (value: Buffer, name: string) => {
    const { json, fields } = parseDocument(value);
    const literal = fields?.get(name);
    const found = literal === undefined || /^[\w.-]+$/.test(name) ? (selectPath(json, name) ?? literal) : literal;
    if (literal !== undefined && found !== literal)
      remarks.corrections.add(`"${name}" is now a path. For the field of that name, write each dot as "\\.".`);
    return found === undefined ? undefined : bytesOf(found);
  };
  return {
    remarks,
    sharesNoReads: true,
    convertsFoundNames: true,
    ignoresProperty: true,
    creation: { refused },
    countsAsDeleted: () => true,
    existsAsWhole: true,
    locate: (key) => key,
    validate: () =>
      validationResult === 2
        ? Promise.reject(new Problem("InvalidSpec", "validationResult asks for an error."))
        : Promise.resolve(validationResult !== 1),
    read(key, { version }) {
      const value = valueOf(key, version);
      return Promise.resolve(value && documentOf(value, undefined, select));
    },
    async find({ path = "", name, tags }, wanted) {
      if (tags) throw new Problem("Unsupported", "the fake provider has no tags. Find by name.");
      const byVersion = data.toSorted((a, b) => (a.version ?? "").localeCompare(b.version ?? ""));
      const all = [
        ...Array.from(pushed, ([key, { value }]) => [key, value] as const),
        ...byVersion.map(({ key, value }) => [key, Buffer.from(value)] as const),
      ];
      const found = new Map<string, Buffer>();
      // A path alone finds nothing under External Secrets Operator, so only there does it narrow the search.
      for (const [key, value] of all)
        if ((name ?? key.startsWith(path)) && (await wanted(key, key))) found.set(key, value);
      if ([...found.keys()].some((key) => !key.startsWith(path)))
        remarks.corrections.add("find.path is now ignored beside a name. Put it into the name's pattern.");
      return found;
    },
    open(key) {
      const seen = pushed.get(key);
      const current = valueOf(key);
      const swap = (value: Buffer | undefined, mark: Mark) => {
        if (pushed.get(key) !== seen) return Promise.resolve(false);
        const others = [...pushed].reduce(
          (bytes, [other, each]) => bytes + (other === key ? 0 : other.length + each.value.length),
          0,
        );
        if (value && others + value.length > MAX_PUSHED_BYTES)
          return Promise.reject(new Problem("InvalidValue", "a fake store keeps at most 1 MiB of pushed values."));
        if (value) pushed.set(key, { value, mark: seen?.mark ?? mark });
        else pushed.delete(key);
        return Promise.resolve(true);
      };
      return Promise.resolve({
        holder: seen?.mark ?? (current ? "stranger" : "nobody"),
        has: () => current !== undefined,
        read: () => current && documentOf(current),
        put(pushes, mark) {
          const next = lastValue(pushes);
          return current?.equals(next) ? undefined : () => swap(next, mark);
        },
        remove: () => swap(undefined, {}),
        identity: () => Promise.resolve(`${store}/${key}`),
      });
    },
  };
}
