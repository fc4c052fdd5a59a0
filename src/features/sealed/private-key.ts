import { createHmac, createPrivateKey, subtle, type KeyObject, type webcrypto } from "node:crypto";
import { brieflyOnThread } from "../../budget/threads.ts";
import { fingerprintOf, type Unwrapper } from "./cipher.ts";

/** One CryptoKey runs one decryption at a time, so there is a copy for each thread of Node's pool. */
const COPIES = 4;
/** More than a decryption with a key of 8,192 bits takes. */
const SLOWEST_MS = 250;

/** An RSA key that decrypts off the event loop. */
export class PrivateKey implements Unwrapper {
  readonly fingerprint: string;
  /** Signs the records of Secrets that this key opened. */
  readonly recordKey: Buffer;
  readonly #modulus: Buffer;
  readonly #der: Buffer;
  readonly #copies: { key: Promise<webcrypto.CryptoKey>; load: number }[] = [];
  /** Each decryption is the same work, so the fastest shows its cost without any wait for a thread. */
  #fastestMs = SLOWEST_MS;

  /** Reads PKCS#1 or PKCS#8. Returns nothing for anything but an RSA key. */
  static fromPem(pem: string | Buffer, onDecrypt?: () => void): PrivateKey | undefined {
    try {
      const key = createPrivateKey(pem);
      return key.asymmetricKeyType === "rsa" ? new PrivateKey(key, onDecrypt) : undefined;
    } catch {
      return undefined;
    }
  }

  constructor(
    key: KeyObject,
    private readonly onDecrypt?: () => void,
  ) {
    const { n = "", d = "" } = key.export({ format: "jwk" });
    this.fingerprint = fingerprintOf(key);
    this.recordKey = createHmac("sha256", Buffer.from(d, "base64url")).update("sealwright record v1").digest();
    this.#modulus = Buffer.from(n, "base64url");
    this.#der = key.export({ format: "der", type: "pkcs8" });
  }

  async unwrap(block: Buffer, label: string): Promise<Buffer | undefined> {
    // A block is as long as its key's modulus, and smaller. That rules out some keys at no cost.
    if (block.length !== this.#modulus.length || block.compare(this.#modulus) >= 0) return undefined;
    return brieflyOnThread(
      () => this.#decrypt(block, label),
      () => this.#fastestMs,
    );
  }

  async #decrypt(block: Buffer, label: string): Promise<Buffer | undefined> {
    const copy = this.#leastBusy();
    this.onDecrypt?.();
    copy.load++;
    const began = performance.now();
    try {
      return Buffer.from(await subtle.decrypt({ name: "RSA-OAEP", label: Buffer.from(label) }, await copy.key, block));
    } catch {
      return undefined;
    } finally {
      copy.load--;
      this.#fastestMs = Math.min(this.#fastestMs, performance.now() - began);
    }
  }

  #leastBusy() {
    const [best] = this.#copies.toSorted((a, b) => a.load - b.load);
    if (best && (best.load === 0 || this.#copies.length === COPIES)) return best;
    const copy = {
      key: subtle.importKey("pkcs8", this.#der, { name: "RSA-OAEP", hash: "SHA-256" }, false, ["decrypt"]),
      load: 0,
    };
    this.#copies.push(copy);
    return copy;
  }
}
