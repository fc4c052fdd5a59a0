import { EnvHttpProxyAgent, fetch } from "undici";
import { readLimited } from "../../manifests/files.ts";

export interface Answer {
  status: number;
  body: Buffer;
}

/** A GET, or with a body a POST, to an address that the user gave. */
export async function callUrl(address: string, timeoutMs: number, body?: string): Promise<Answer> {
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address))
    throw new Error(`"${address}" is not an http or https URL`);
  const url = new URL(address);
  const shown = url.origin + url.pathname;
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  const dispatcher = isLoopback(url) ? undefined : new EnvHttpProxyAgent();
  try {
    const response = await fetch(shown + url.search, {
      method: body === undefined ? "GET" : "POST",
      headers: url.username ? { authorization: `Basic ${login}` } : {},
      signal: AbortSignal.timeout(timeoutMs),
      body,
      dispatcher,
    });
    return { status: response.status, body: response.body ? await readLimited(shown, response.body) : Buffer.alloc(0) };
  } catch (error) {
    const { name, message, cause } = error as Error & { cause?: { code?: string } };
    throw new Error(`no reply from ${shown} (${name === "TimeoutError" ? "timed out" : (cause?.code ?? message)})`);
  } finally {
    await dispatcher?.destroy();
  }
}

export const isLoopback = ({ hostname }: URL): boolean => /^(localhost|127\.[\d.]+|\[::1\])$/.test(hostname);
