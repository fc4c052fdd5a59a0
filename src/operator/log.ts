import { pino } from "pino";
import type { Log } from "../kube/log.ts";
import type { Options } from "./flags.ts";

interface Line {
  time: string;
  level: string;
  msg: string;
  [field: string]: string | number | boolean;
}

function asText(json: string): string {
  const { time, level, msg, ...fields } = JSON.parse(json) as Line;
  const quoted = (value: unknown) => (/^[\w./:@+-]+$/.test(String(value)) ? String(value) : JSON.stringify(value));
  const pairs = Object.entries(fields).map(([name, value]) => ` ${name}=${quoted(value)}`);
  return `${time} ${level.toUpperCase().padEnd(5)} ${msg.replace(/\p{Cc}/gu, " ")}${pairs.join("")}\n`;
}

export function createLog({ logLevel, logFormat, logInfoStdout }: Options): Log {
  const write = (json: string) => {
    const stream = logInfoStdout && /^\{"level":"(debug|info)"/.test(json) ? process.stdout : process.stderr;
    stream.write(logFormat === "json" ? json : asText(json));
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
