import { randomBytes } from "node:crypto";
import { armor, Encrypter, generateIdentity, identityToRecipient } from "age-encryption";
import { bindingOf, encrypt } from "../../src/features/sops/format/cipher.ts";
import { SOPS_SECRETS } from "../../src/features/sops/schema.ts";
import { metric } from "../../test/support/observe.ts";
import { inParallel } from "../bare.ts";
import { NAMESPACES, pathOf, placeOf } from "../loads.ts";
import type { Row } from "../result.ts";
import { onRig, range } from "../rig.ts";
import { writesOfARestart } from "./restart.ts";

/** As `sops encrypt --encrypted-suffix Templates` makes it, less the MAC, which no operator can check. */
async function sopsSecret(recipient, index) {
  const [metadata, key, encrypter] = [placeOf(index), randomBytes(32), new Encrypter()];
  encrypter.addRecipient(recipient);
  const hidden = (text, ...keys) => encrypt(Buffer.from(text), key, bindingOf(["spec", "secretTemplates", ...keys]));
  const values = ["a", "b", "c"].map((name) => [name, hidden(randomBytes(16).toString("hex"), "stringData", name)]);
  return {
    apiVersion: "isindir.github.com/v1alpha3",
    kind: "SopsSecret",
    metadata,
    spec: { secretTemplates: [{ name: hidden(metadata.name, "name"), stringData: Object.fromEntries(values) }] },
    sops: { age: [{ recipient, enc: armor.encode(await encrypter.encrypt(key)) }], encrypted_suffix: "Templates" },
  };
}

export const sops: Row = ({ sized }) =>
  onRig({ features: ["sops"] }, async (rig) => {
    const [objects, identity] = [sized(2000), await generateIdentity()];
    const recipient = await identityToRecipient(identity);
    await rig.namespaces(NAMESPACES);
    await inParallel(range(objects), async (index) => {
      const object = await sopsSecret(recipient, index);
      await rig.admin.post(pathOf(object), object);
    });
    const setting = { args: ["--features=sops"], env: { SOPS_AGE_KEY: identity } };
    const { running } = await rig.coldStart("sealwright", SOPS_SECRETS, setting);
    const unwraps = () => metric(running, "sealwright_sops_unwraps_total");
    if ((await unwraps()) < objects) throw new Error("the cold start's unwraps were not counted");
    const writes = await writesOfARestart(rig, running);
    if ((await metric(running, "sealwright_objects", 'state="ready"')) < objects)
      throw new Error("the restart left objects out");
    const work = `Restart with ${objects.toLocaleString("en")} SopsSecrets: unwraps and writes`;
    return [{ work, unit: "", ours: (await unwraps()) + writes, limit: 0 }];
  });
