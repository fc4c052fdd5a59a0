export type LogFields = Record<string, string | number | boolean | undefined>;

/** Fields are flat on purpose: a whole object, or an error, cannot be logged by accident. */
export interface Log {
  debug(fields: LogFields, message: string): void;
  info(fields: LogFields, message: string): void;
  warn(fields: LogFields, message: string): void;
  error(fields: LogFields, message: string): void;
}

const drop = (): void => undefined;

export const silentLog: Log = { debug: drop, info: drop, warn: drop, error: drop };
