import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { InvalidArgumentError, type Command } from "commander";
import { parseDuration } from "../formats/duration.ts";
import { messageOf } from "../formats/text.ts";
import type { Client } from "../kube/client.ts";
import { loadCredentials } from "../kube/credentials.ts";
import type { ConnectionOptions } from "../kube/identity.ts";
import type { ObjectName } from "../kube/objects.ts";
import { identityOf, inputs } from "../manifests/files.ts";
import { EnvOption, repeated } from "./flags.ts";
import { UsageError } from "./terminal.ts";

export interface ConnectionFlags extends ConnectionOptions {
  namespace?: string | undefined;
  /** In milliseconds. */
  requestTimeout?: number | undefined;
}

const GROUP = "Connection (kubectl's other connection flags work too):";

const LONGEST_TIMER_MS = 2 ** 31 - 1;

const UNLISTED = [
  "--as <user>",
  "--as-uid <uid>",
  "--certificate-authority <file>",
  "--client-certificate <file>",
  "--client-key <file>",
  "--cluster <name>",
  "--disable-compression",
  "--insecure-skip-tls-verify",
  "--password <password>",
  "--proxy-url <url>",
  "--server <url>",
  "--tls-server-name <name>",
  "--token <token>",
  "--user <name>",
  "--username <name>",
];

/** Parses a Go duration, or bare seconds, into milliseconds. */
export function duration(text: string): number {
  const milliseconds = parseDuration(/^\d+$/.test(text) ? `${text}s` : text);
  if (milliseconds === undefined || milliseconds < 0)
    throw new InvalidArgumentError("Give a duration such as 30s or 2m.");
  return milliseconds;
}

export function addConnectionFlags(command: Command): Command {
  const listed = [
    new EnvOption("--kubeconfig <file>", "the kubeconfig to use"),
    new EnvOption("--context <name>", "the kubeconfig's context to use"),
    new EnvOption("--request-timeout <duration>", "how long to wait for each reply").argParser((text) =>
      Math.min(duration(text), LONGEST_TIMER_MS),
    ),
  ];
  const unlisted = [
    ...UNLISTED.map((flags) => new EnvOption(flags)),
    new EnvOption("--as-group <group>").argParser(repeated),
  ];
  for (const option of listed) command.addOption(option.helpGroup(GROUP));
  for (const option of unlisted) command.addOption(option.hideHelp());
  return command.hook("preAction", () => {
    const { kubeconfig, clientKey, clientCertificate, certificateAuthority } = command.opts<Record<string, string>>();
    const usual = [join(homedir(), ".kube/config"), ...(process.env.KUBECONFIG?.split(delimiter) ?? [])];
    for (const path of [...usual, kubeconfig, clientKey, clientCertificate, certificateAuthority])
      if (path) inputs.add(identityOf(path));
  });
}

export const namespaceOption = (description: string): EnvOption => new EnvOption("-n, --namespace <name>", description);

/** As in kubectl, an empty flag is one that was not given. */
const given = (flags: ConnectionFlags): ConnectionOptions =>
  Object.fromEntries(Object.entries(flags).filter(([, value]) => value !== ""));

export async function openCluster(flags: ConnectionFlags): Promise<Client> {
  const { connect } = await import("../kube/client.ts");
  return connect({ ...given(flags), timeoutMs: flags.requestTimeout || 15_000 });
}

/** The namespace that kubectl would use: `-n`, else that of the kubeconfig's context. */
export async function currentNamespace(flags: ConnectionFlags): Promise<string> {
  if (flags.namespace) return flags.namespace;
  try {
    return (await loadCredentials(given(flags))).namespace || "default";
  } catch (error) {
    throw new Error(`no namespace was given, so pass one with -n. None could be inferred: ${messageOf(error)}`);
  }
}

/** Reads an argument of the form `NAMESPACE/NAME`, or `NAME` in the current namespace. */
export async function objectName(
  argument: string,
  flags: ConnectionFlags,
): Promise<ObjectName & { namespace: string }> {
  const [, namespace, name] = /^(?:([^/]+)\/)?([^/]+)$/.exec(argument) ?? [];
  if (!name) throw new UsageError(`expected NAMESPACE/NAME, not "${argument}"`);
  return { namespace: namespace ?? (await currentNamespace(flags)), name };
}
