import { pino } from "pino";
import { plain } from "../formats/text.ts";
import type { Log } from "../kube/log.ts";
import type { Options } from "./flags.ts";

interface Line {
  time: string;
  level: string;
  msg: string;
  [field: string]: string | number | boolean;
}

/** A write to a pipe blocks the event loop, so routine lines go out together. Warnings never wait. */
const BATCH_MS = 25;

function asText(json: string): string {
  const { time, level, msg, ...fields } = JSON.parse(json) as Line;
  const quoted = (value: unknown) => (/^[\w./:@+-]+$/.test(String(value)) ? String(value) : JSON.stringify(value));
  const pairs = Object.entries(fields).map(([name, value]) => ` ${name}=${quoted(value)}`);
  return `${time} ${level.toUpperCase().padEnd(5)} ${plain(msg + pairs.join(""))}\n`;
}

export function createLog({ logLevel, logFormat, logInfoStdout }: Options): Log {
  let held = "";
  const flush = () => {
    if (held) (logInfoStdout ? process.stdout : process.stderr).write(held);
    held = "";
  };
  process.on("exit", flush);
  const write = (json: string) => {
    const line = logFormat === "json" ? json : asText(json);
    if (/^\{"level":"(debug|info)"/.test(json)) {
      if (!held) setTimeout(flush, BATCH_MS).unref();
      held += line;
    } else {
      flush();
      process.stderr.write(line);
    }
  };
  return pino(
    {
      level: logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level) => ({ level }) },
    },
    { write },
  );
}
