import type { Dispatcher } from "undici";
import { GrowingBuffer } from "../formats/growing-buffer.ts";

export interface WholeReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  bytes: Buffer;
}

/** Told the size of each piece of a reply. No more is read until a promise that it returns has resolved. */
export type OnChunk = (bytes: number) => Promise<void> | undefined;

/** One request and its reply. undici's `request` would add a stream and need a signal, which cost as much as the rest. */
export class Exchange implements Dispatcher.DispatchHandler {
  readonly reply: Promise<WholeReply>;
  #resolve!: (reply: WholeReply) => void;
  #reject!: (error: Error) => void;
  #controller: Dispatcher.DispatchController | undefined;
  #failure: Error | undefined;
  #head: Omit<WholeReply, "bytes"> = { status: 0, headers: {} };
  readonly #body = new GrowingBuffer();

  constructor(private readonly onChunk: OnChunk) {
    this.reply = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
  }

  /** A request that still waits for its connection is never sent. */
  abort(error: Error): void {
    this.#failure ??= error;
    this.#reject(error);
    this.#controller?.abort(error);
  }

  onRequestStart(controller: Dispatcher.DispatchController): void {
    this.#controller = controller;
    if (this.#failure) controller.abort(this.#failure);
  }

  onResponseStart(_: unknown, status: number, headers: WholeReply["headers"]): void {
    this.#head = { status, headers };
  }

  onResponseData(controller: Dispatcher.DispatchController, chunk: Buffer): void {
    this.#body.append(chunk);
    const waiting = this.onChunk(chunk.length);
    if (!waiting) return;
    // If the server hung up during a pause at the very end, undici would take the reply as cut short.
    if (this.#body.length !== Number(this.#head.headers["content-length"])) controller.pause();
    waiting.then(
      () => this.#controller?.resume(),
      (error: unknown) => this.abort(error as Error),
    );
  }

  onResponseEnd(): void {
    // The connection may already carry another request.
    this.#controller = undefined;
    this.#resolve({ status: this.#head.status, headers: this.#head.headers, bytes: this.#body.bytes() });
  }

  onResponseError(_: unknown, error: Error): void {
    this.#controller = undefined;
    this.#reject(error);
  }
}
