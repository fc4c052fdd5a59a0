// The requests of a Connect server.
import * as z from "zod";
import { dig } from "../../../../formats/json.ts";
import { Problem } from "../../../../problem.ts";
import type { Reply } from "../../../../remote/http.ts";
import { succeeded, type Call, type Service } from "../../../../remote/service.ts";
import { Once } from "../once.ts";
import { atMostOne, isId, type File } from "./item.ts";

const id = z.string().regex(/^\w+$/);
const text = z.string().default("");
const listOf = <Each extends z.ZodType>(each: Each) =>
  z
    .array(each)
    .nullish()
    .transform((list) => list ?? []);

const vaultsReply = z.array(z.object({ id, name: text }));
/** An update sends the whole item back, so what we do not model is kept. */
const itemReply = z.looseObject({
  id,
  title: text,
  category: text,
  vault: z.looseObject({ id }),
  tags: listOf(z.string()),
  sections: listOf(z.looseObject({ id: text, label: text })),
  fields: listOf(z.looseObject({ label: text, value: text })),
  files: listOf(z.looseObject({ id, name: text })),
});
export type ConnectItem = z.infer<typeof itemReply>;

const READ = "a token with read access to the vault";
const itemsIn = (vault: string) => `/v1/vaults/${vault}/items`;
const pathOf = (item: ConnectItem) => `${itemsIn(item.vault.id)}/${item.id}`;

/** A title can look like an ID, and Connect may call it a malformed one. */
const isNoItem = ({ status, body }: Reply) => [400, 404].includes(status) && dig(body, "status") === String(status);

export class ConnectApi {
  readonly #vaults = new Once(() => this.service.ask({ name: "GetVaults", path: "/v1/vaults" }, vaultsReply));
  readonly #items = new Once((path) =>
    this.service.lookUp({ name: "GetItem", path, needs: READ }, itemReply, isNoItem),
  );
  readonly #files = new Once(async (path) => {
    const call = { name: "GetFileContent", path, headers: { accept: "*/*" }, needs: READ };
    const reply = await this.service.send(call);
    if (!succeeded(reply)) throw this.service.failure(call, reply);
    return reply.bytes;
  });

  constructor(private readonly service: Service) {}

  async vaultId(name: string): Promise<string> {
    const matches = (await this.#vaults.get()).filter((vault) => vault.id === name || vault.name === name);
    const vault = atMostOne(matches, `vaults named "${name}"`);
    if (vault) return vault.id;
    throw new Problem(
      "Denied",
      `the token sees no vault "${name}". Correct vaults, or issue a token with access to it.`,
    );
  }

  /** Summaries, which have no fields. */
  async list(vault: string, title?: string): Promise<ConnectItem[]> {
    // The filter has no documented way to escape these.
    const isPlain = title !== undefined && !/["\\]/.test(title);
    const query = { filter: isPlain ? `title eq "${title}"` : undefined };
    const call = { name: "GetItems", path: itemsIn(vault), query, needs: READ };
    const items = await this.service.ask(call, z.array(itemReply));
    return items.filter((item) => isPlain || title === undefined || item.title === title);
  }

  /** The item of a summary. */
  async whole(summary: ConnectItem): Promise<ConnectItem> {
    const item = await this.#items.get(pathOf(summary));
    if (item) return item;
    throw new Problem("Contested", "Connect listed an item and then lacked it. This is tried again.");
  }

  async find(vault: string, key: string): Promise<ConnectItem | undefined> {
    const byId = isId(key) ? await this.#items.get(`${itemsIn(vault)}/${key}`) : undefined;
    if (byId) return byId;
    const summary = atMostOne(await this.list(vault, key), "items of this title in one vault");
    return summary && this.whole(summary);
  }

  filesOf(item: ConnectItem): File[] {
    return item.files.map(({ id, name }) => ({
      name,
      content: () => this.#files.get(`${pathOf(item)}/files/${id}/content`),
    }));
  }

  create(vault: string, item: object): Promise<unknown> {
    const json = { ...item, vault: { id: vault } };
    return this.#write({ name: "CreateItem", path: itemsIn(vault), json }, z.object({ id }));
  }

  update(item: ConnectItem): Promise<unknown> {
    return this.#write({ name: "UpdateItem", method: "PUT", path: pathOf(item), json: item }, z.object({ id }));
  }

  delete(item: ConnectItem): Promise<unknown> {
    return this.#write({ name: "DeleteItem", method: "DELETE", path: pathOf(item) }, z.undefined());
  }

  forgetItems(): void {
    this.#items.forget();
  }

  #write(call: Call, shape: z.ZodType): Promise<unknown> {
    return this.service.ask({ ...call, needs: "a token with write access to the vault" }, shape);
  }
}
