// The thread that runs slow pure-JavaScript cryptography for templates. It is plain JavaScript because Node starts it
// from this file when the program is not bundled. Byte strings hold one byte in each character.
import { Buffer } from "node:buffer";
import { parentPort } from "node:worker_threads";

async function bcrypt({ password }) {
  const { genSaltSync, hashSync } = await import("bcryptjs");
  // Go writes the older prefix; for 72 bytes or fewer the hashes are the same.
  return hashSync(password, genSaltSync(10).replace("$2b$", "$2a$"));
}

async function readPkcs12({ archive, password }) {
  const { asn1, pkcs12, pki } = (await import("node-forge")).default;
  const open = (secret, checkMac) => {
    const tree = asn1.fromDer(archive);
    if (!checkMac) tree.value.length = 2;
    return pkcs12.pkcs12FromAsn1(tree, secret);
  };
  let opened;
  try {
    opened = open(Buffer.from(password, "latin1").toString(), true);
  } catch (error) {
    // Writers disagree on whether an empty password has a terminator. And forge wants the password as text for the
    // MAC but as bytes for PBES2, so one beyond ASCII takes a second pass once the MAC has been checked.
    if (password === "") opened = open(null, true);
    else if (/\bMAC\b/.test(error.message)) throw error;
    else opened = open(password, false);
  }
  const bags = opened.safeContents.flatMap((contents) => contents.safeBags);
  const der = (tree) => asn1.toDer(tree).getBytes();
  const { certBag, keyBag, pkcs8ShroudedKeyBag } = pki.oids;
  return {
    keys: bags
      .filter(({ type }) => type === keyBag || type === pkcs8ShroudedKeyBag)
      .map((bag) => der(bag.asn1 ?? pki.wrapRsaPrivateKey(pki.privateKeyToAsn1(bag.key)))),
    certificates: bags
      .filter(({ type }) => type === certBag)
      .map((bag) => der(bag.asn1 ?? pki.certificateToAsn1(bag.cert))),
  };
}

const jobs = { bcrypt, readPkcs12 };

// A failure is reported without its text, which could quote the input.
parentPort.on("message", ({ job, input }) => {
  jobs[job](input).then(
    (output) => parentPort.postMessage({ output }),
    () => parentPort.postMessage({}),
  );
});
