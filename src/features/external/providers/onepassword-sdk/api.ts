// One sync's calls of the SDK. None is made twice.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { hold } from "../../../../budget/current.ts";
import { Problem } from "../../../../problem.ts";
import type { Connection } from "../../../../remote/connection.ts";
import { atMostOne, isId, type File } from "../onepassword/item.ts";
import { ABSENT, OUTDATED, type Account, type CacheLimits, type Change, type Read } from "./account.ts";

const titled = z.object({ id: z.string(), title: z.string() });
const overview = titled.extend({ tags: z.array(z.string()) });
export type Overview = z.infer<typeof overview>;

/** An update sends the whole item back, so what we do not model is kept. */
const itemShape = z.looseObject({
  ...overview.shape,
  vaultId: z.string(),
  category: z.string(),
  sections: z.array(titled.loose()),
  fields: z.array(
    z.looseObject({ ...titled.shape, value: z.string(), fieldType: z.string(), sectionId: z.string().nullish() }),
  ),
  files: z.array(z.looseObject({ attributes: z.looseObject({ name: z.string() }) })),
});
export type SdkItem = z.infer<typeof itemShape>;

const variables = z.object({ variables: z.array(z.object({ name: z.string(), value: z.string() })) });

export class SdkApi {
  readonly #reads = new Map<string, Promise<unknown>>();

  constructor(
    private readonly account: Account,
    private readonly connection: Connection,
    private readonly vault: string,
    private readonly cache: CacheLimits | undefined,
  ) {}

  async #read<Result>(name: Read, args: unknown[], shape: z.ZodType<Result>): Promise<Result | undefined> {
    const check = (answer: unknown) => {
      const parsed = answer === ABSENT ? undefined : shape.safeParse(answer);
      if (parsed?.success !== false) return parsed?.data;
      throw new Problem("InvalidReply", `the answer to ${name} is not one that 1Password gives. Check any proxy.`);
    };
    const counted = (answer: unknown) => {
      hold(answer instanceof Uint8Array ? answer.length : JSON.stringify(answer ?? "").length);
      return answer;
    };
    const id = JSON.stringify([name, args]);
    const reading =
      this.#reads.get(id) ?? this.account.read(this.connection, name, args, check, this.cache).then(counted);
    this.#reads.set(id, reading);
    // `check` has parsed it, and a call's name decides its shape.
    return (await reading) as Result | undefined;
  }

  async vaultId(): Promise<string> {
    const known = this.account.vaultIds.get(this.vault);
    if (known) return known;
    const vaults = await this.#read("VaultsList", [], z.array(titled));
    const vault = vaults?.find(({ id, title }) => id === this.vault || title === this.vault);
    if (!vault) throw this.#noVault();
    this.account.vaultIds.set(this.vault, vault.id);
    return vault.id;
  }

  #noVault(): Problem {
    this.account.vaultIds.delete(this.vault);
    return new Problem(
      "Denied",
      `the service account sees no vault "${this.vault}". Correct vault, or use another token.`,
    );
  }

  async list(): Promise<Overview[]> {
    const items = await this.#read("ItemsList", [await this.vaultId()], z.array(overview)).catch((error: unknown) => {
      // The vault may have been made anew under its title.
      if (error instanceof Problem && error.reason === "Denied") this.account.vaultIds.delete(this.vault);
      throw error;
    });
    if (!items) throw this.#noVault();
    return items;
  }

  async get(id: string): Promise<SdkItem | undefined> {
    return this.#read("ItemsGet", [await this.vaultId(), id], itemShape);
  }

  /** @param spell makes equal the titles that should match. */
  async find(key: string, spell: (title: string) => string = String): Promise<SdkItem | undefined> {
    const byId = isId(key) ? await this.get(key) : undefined;
    if (byId) return byId;
    const matches = (await this.list()).filter(({ title }) => spell(title) === spell(key));
    const match = atMostOne(matches, "items of this title in the vault");
    return match && this.get(match.id);
  }

  filesOf({ vaultId, id, files }: SdkItem): File[] {
    return files.map(({ attributes }) => ({
      name: attributes.name,
      content: async () => {
        const bytes = await this.#read("FilesRead", [vaultId, id, attributes], z.instanceof(Uint8Array));
        if (bytes) return Buffer.from(bytes);
        throw new Problem("Contested", "1Password listed a file and then lacked it. This is tried again.");
      },
    }));
  }

  resolve({ vaultId, id }: SdkItem, field: string): Promise<string | undefined> {
    return this.#read("Resolve", [`op://${vaultId}/${id}/${field}`], z.string());
  }

  async variables(environment: string) {
    const reply = await this.#read("EnvironmentsGetVariables", [environment], variables);
    if (reply) return reply.variables;
    throw new Problem("Denied", "the service account sees no such Environment. Correct environment.");
  }

  /** Resolves to false when the item has changed or gone since it was read. */
  async change(name: Change, args: unknown[], itemId?: string): Promise<boolean> {
    const answer = await this.account.change(this.connection, name, args, itemId).finally(() => this.#reads.clear());
    if (answer === ABSENT && name === "ItemsCreate") throw this.#noVault();
    return answer !== OUTDATED && answer !== ABSENT;
  }

  /** A deletion names no version, so it looks once more, past the cache. Resolves to false if the item has changed. */
  async delete(item: SdkItem): Promise<boolean> {
    this.account.forget(item.id);
    this.#reads.clear();
    if (!isDeepStrictEqual(await this.get(item.id), item)) return false;
    return this.change("ItemsDelete", [item.vaultId, item.id], item.id);
  }

  /** Titles are not unique, so it looks once more, past the cache. Resolves to false if the item is there by then. */
  create(item: { title: string; vaultId: string }): Promise<boolean> {
    return this.account.turns.take(`create ${item.vaultId} ${item.title}`, async () => {
      this.account.forget();
      this.#reads.clear();
      if ((await this.list()).some(({ title }) => title === item.title)) return false;
      return this.change("ItemsCreate", [item]);
    });
  }
}
