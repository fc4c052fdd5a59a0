import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { credential } from "../../../../remote/credentials.ts";
import { Service } from "../../../../remote/service.ts";
import type { Values } from "../../values/keys.ts";
import { pushOptions } from "../marks.ts";
import { Once } from "../once.ts";
import type { Provider, RemoteSnapshot } from "../provider.ts";
import { ConnectApi, type ConnectItem } from "./api.ts";
import { checkTitle, fieldLabelled, fieldsOf, hasTagNames, refuseVersion, secretOf, type Field } from "./item.ts";
import { afterPushes, afterRemoving, hasSameTags, isEmpty } from "./push.ts";
import { NO_CREATION, type ConnectConfig } from "./schema.ts";
import { Turns } from "./turns.ts";

const POLL_MS = 250;
const POLLS = 20;

const optionsSchema = z.strictObject({ vault: z.string().optional(), tags: z.array(z.string()).optional() });

/** Connect has no check-and-set, so this process at least does not race with itself. */
const writes = new Turns();

/** A refusal of the read that follows a write must not pass for a refusal of the write. */
function unconfirmed(error: unknown): never {
  if (!(error instanceof Problem)) throw error;
  throw new Problem("Unreachable", `Connect took the write, and it could not be read back: ${error.message}`);
}

function inOrder(vaults: ConnectConfig["vaults"]): [string, ...string[]] {
  const sorted = Object.entries(vaults).sort(([, a], [, b]) => a - b);
  const [first, ...others] = sorted.map(([name]) => name);
  if (first !== undefined && new Set(Object.values(vaults)).size === sorted.length) return [first, ...others];
  throw new Problem("InvalidSpec", "vaults needs at least one vault, and a different number for each.");
}

export async function connectOnePassword(spec: ConnectConfig, connection: Connection): Promise<Provider> {
  const { access } = connection;
  const vaults = inOrder(spec.vaults);
  const token = await credential(access, spec.auth.secretRef.connectTokenSecretRef);
  const settings = { provider: "onepassword", title: "1Password Connect", url: spec.connectHost };
  const api = new ConnectApi(new Service({ ...settings, identity: token, logIn: token }, connection));
  const items = new Once(async (key) => {
    for (const vault of vaults) {
      const item = await api.find(await api.vaultId(vault), key);
      if (!item) continue;
      checkTitle(access, item.title);
      return item;
    }
    return undefined;
  });

  function reread(key: string) {
    items.forget();
    api.forgetItems();
    return items.get(key);
  }

  async function open(key: string, given: unknown): Promise<RemoteSnapshot> {
    const options = pushOptions(optionsSchema, given);
    const item = await items.get(key);
    const held = item?.fields ?? [];
    const home = options.vault || vaults[0];
    if (!item && !vaults.includes(home))
      throw new Problem("InvalidSpec", `metadata.spec.vault is "${home}", which is not among the store's vaults.`);
    const vault = item?.vault.id ?? (await api.vaultId(home));
    const identity = ["1password", vault, item?.title ?? key].join("/");

    // Connect shows a write late. Until it does, the next push would make a second item, or undo this one.
    const write = (send: () => Promise<unknown>, isShown: (now: ConnectItem | undefined) => boolean) =>
      writes.take(`${spec.connectHost} ${identity}`, async () => {
        if (!isDeepStrictEqual(await reread(key), item)) return false;
        await send();
        for (let poll = 0; poll < POLLS; poll++) {
          if (isShown(await reread(key).catch(unconfirmed))) return true;
          await sleep(POLL_MS);
        }
        throw new Problem("Unreachable", "Connect took the write, and does not show it yet. Check its sync container.");
      });
    const holds = (now: ConnectItem, { label, value }: Field) =>
      now.fields.some((field) => field.label === label && field.value === value);

    return {
      holder: item ? "stranger" : "nobody",
      has: (property) => (property ? held.some(({ label }) => label === property) : item !== undefined),
      read: () => item && fieldsOf(held),
      identity: () => Promise.resolve(identity),
      put(pushes) {
        if (pushes.some(({ value }) => !Buffer.isBuffer(value)))
          throw new Problem("InvalidSpec", "Connect takes one key for each field. Give the entry a secretKey.");
        const fields = afterPushes(held, pushes, (field, old) => ({
          ...(old ?? { id: "", type: "CONCEALED" }),
          ...field,
        }));
        const changed = fields.filter((field) => !item || !holds(item, field));
        if (item && changed.length === 0 && hasSameTags(item.tags, options.tags)) return undefined;
        const next = { fields, tags: options.tags ?? item?.tags ?? [] };
        const send = () =>
          item ? api.update({ ...item, ...next }) : api.create(vault, { title: key, category: "SERVER", ...next });
        const isShown = (now: ConnectItem | undefined) =>
          now !== undefined && !isDeepStrictEqual(now, item) && changed.every((field) => holds(now, field));
        return () => write(send, isShown);
      },
      async remove(property) {
        const fields = afterRemoving(held, property);
        if (!item || fields.length === held.length) return true;
        const sections = item.sections.map(({ id, label }) => id + label);
        const send = () => (isEmpty(fields, item.files, sections) ? api.delete(item) : api.update({ ...item, fields }));
        return write(send, (now) => !isDeepStrictEqual(now, item));
      },
    };
  }

  return {
    keepsNoMarks: true,
    readsByProperty: true,
    creation: { refused: NO_CREATION },
    locate: (key) => key,
    open,
    async validate() {
      for (const vault of vaults) await api.vaultId(vault);
      return true;
    },
    async read(key, options) {
      refuseVersion(options);
      const item = await items.get(key);
      if (!item) return undefined;
      return secretOf(
        { ...item, isDocument: item.category === "DOCUMENT", files: api.filesOf(item) },
        options.property,
      );
    },
    async find({ path, tags }, wanted) {
      const found: Values = new Map();
      for (const vault of tags ? vaults.slice(0, 1) : vaults) {
        for (const summary of await api.list(await api.vaultId(vault))) {
          const { title } = summary;
          const matches = tags ? hasTagNames(summary.tags, tags) : path === undefined || path === title;
          if (!matches || !access.mayRead(title)) continue;
          const isNew = async (name: string) => !found.has(name) && (await wanted(name, title));
          // External Secrets Operator looks for files in the summary alone.
          for (const file of api.filesOf(summary))
            if (await isNew(file.name)) found.set(file.name, await file.content());
          const { fields } = await api.whole(summary);
          for (const { label } of fields)
            if (await isNew(label)) found.set(label, Buffer.from(fieldLabelled(fields, label)?.value ?? ""));
        }
      }
      return found;
    },
  };
}
