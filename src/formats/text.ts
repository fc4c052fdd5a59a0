/** "1 file", "2 files". */
export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? "" : "s"}`;

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Text from a cluster as one line that cannot steer a terminal. */
export const plain = (text: string): string => text.replace(/\p{Cc}/gu, " ");
