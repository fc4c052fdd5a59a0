import { setTimeout as sleep } from "node:timers/promises";
import { MultilineError } from "../../formats/text.ts";
import { keyOf, type ObjectName } from "../../kube/objects.ts";
import { print, styleText } from "../terminal.ts";

/** One thing that a stage waits for. */
export interface Step {
  title: string;
  isDone: boolean;
  /** What has happened, or what it waits for. */
  state: string;
  /** What the user can do if it never ends. */
  cure?: string | undefined;
}

const POLL_MS = { first: 100, most: 2000 };

/** Prints each step whenever its state changes, within one time limit for all stages. */
export class Progress {
  readonly #deadline: number;
  readonly #shown = new Map<string, string>();

  constructor(private readonly timeoutMs: number) {
    this.#deadline = Date.now() + timeoutMs;
  }

  show(stage: string, { title, isDone, state }: Step): void {
    if (this.#shown.get(stage + title) === state) return;
    this.#shown.set(stage + title, state);
    const mark = isDone ? styleText("green", "done   ") : styleText("yellow", "waiting");
    print(`${stage.padEnd(10)}  ${mark}  ${title}: ${state}`);
  }

  /** Looks again and again until every step is done. Throws when the time is up, naming those that are not. */
  async follow(stage: string, subject: ObjectName, look: () => Promise<Step[]>): Promise<void> {
    for (let pause = POLL_MS.first; ; pause = Math.min(pause * 1.5, POLL_MS.most)) {
      const steps = await look();
      for (const step of steps) this.show(stage, step);
      const open = steps.filter(({ isDone }) => !isDone);
      if (open.length === 0) return;
      if (Date.now() >= this.#deadline) {
        throw new MultilineError([
          `after ${this.timeoutMs / 1000} s the rotation is held up by`,
          ...open.flatMap(({ title, state, cure }) => [`  ${title}: ${state}`, ...(cure ? [`    ${cure}`] : [])]),
          `The operator goes on with it. To see how far it is: sealwright explain ${keyOf(subject)}`,
        ]);
      }
      await sleep(Math.min(pause, this.#deadline - Date.now()));
    }
  }
}
