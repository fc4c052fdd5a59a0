/** Collects bytes that arrive in pieces. A list of the pieces would take a hundred times the memory if each held one byte. */
export class GrowingBuffer {
  length = 0;
  #buffer = Buffer.alloc(0);

  /** The memory that it takes, which can be twice its length. */
  get capacity(): number {
    return this.#buffer.length;
  }

  append(piece: Uint8Array): void {
    const size = this.length + piece.length;
    if (size > this.#buffer.length) this.#buffer = Buffer.concat([this.#buffer], Math.max(size, 2 * this.length));
    this.#buffer.set(piece, this.length);
    this.length = size;
  }

  /** The bytes so far, without the spare room, since they may be kept for long. */
  bytes(): Buffer {
    if (this.#buffer.length > this.length) this.#buffer = Buffer.concat([this.#buffer], this.length);
    return this.#buffer;
  }
}
