import { RECREATE_POLICIES } from "../converge/desired.ts";
import { choice, duration, integer, list, text, toggle, type Flag, type FlagValues } from "../converge/flags.ts";
import { isAgeRecipient } from "../formats/age-files.ts";
import { parseSelector } from "../kube/selector.ts";
import { chosenFeatures, features } from "./features.ts";

export interface Address {
  /** Absent for all interfaces. */
  host: string | undefined;
  port: number;
}

function address(help: string, fallback: string): Flag<Address> {
  const parse = (value: string): Address => {
    const [, host = "", port] = /^(.*):(\d{1,5})$/.exec(value) ?? [];
    if (port === undefined || Number(port) > 65535)
      throw new Error("Expected an address such as :8080 or 127.0.0.1:8080.");
    return { host: host.replace(/^\[|\]$/g, "") || undefined, port: Number(port) };
  };
  return { help, placeholder: "host:port", fallback: parse(fallback), shown: fallback, parse };
}

function checked<T>(flag: Flag<T>, isValid: (value: T) => boolean, expectation: string): Flag<T> {
  const parse = (value: string, earlier?: T) => {
    const parsed = flag.parse(value, earlier);
    if (!isValid(parsed)) throw new Error(`Expected ${expectation}.`);
    return parsed;
  };
  return { ...flag, parse };
}

const positive = (help: string, fallback: string) => checked(duration(help, fallback), (ms) => ms > 0, "more than 0s");

const names = features.map(({ name }) => name);
const defaults = chosenFeatures([]).map(({ name }) => name);

export const flags = {
  features: checked(
    list(`the features to run, of ${names.join(", ")}; by default ${defaults.join(",")}`),
    (chosen) => chosen.every((name) => names.includes(name)),
    `some of ${names.join(", ")}`,
  ),
  kubeconfig: text(
    "the kubeconfig to use; by default KUBECONFIG, ~/.kube/config, then the Pod's service account",
    "",
    "file",
  ),
  context: text("the kubeconfig's context to use", "", "name"),
  namespaces: list("serve only these namespaces, which needs no cluster-wide rights"),
  allNamespaces: toggle("serve all namespaces; if false, only the operator's own", true),
  additionalNamespaces: list("serve only the operator's namespace and these"),
  labelSelector: checked(
    text("serve only the objects with these labels", "", "selector"),
    (value) => parseSelector(value) !== undefined,
    "a label selector such as team=a",
  ),
  recreate: choice(
    "whether a Secret that cannot be updated is deleted and made again, unless it says otherwise",
    RECREATE_POLICIES,
    "auto",
  ),
  allowTokenSecrets: toggle("allow Secrets of the types that make Kubernetes issue a credential"),
  protectedSecrets: list("further Secrets to treat as key material, as name or namespace/name"),
  keyBackupRecipient: checked(
    list(
      "keep a backup of all key material in a ConfigMap, encrypted to this age public key; may be repeated",
      "age1…",
    ),
    (recipients) => recipients.every(isAgeRecipient),
    "an age public key, which starts with age1",
  ),
  reconcileMaxMib: integer("the most data that one reconcile may fetch, generate and render", 32, 1),
  reconcileMaxCpu: positive("the most CPU time for one reconcile's parsing, matching and rendering", "5s"),
  reconcileMaxCrypto: positive("the most time for one reconcile's decryption, hashing and key generation", "1m"),
  reconcileTimeout: positive("the longest that one reconcile may last", "5m"),
  leaderElect: toggle("write only while holding a Lease", true),
  leaderElectLease: checked(
    text("the Lease's name; by default sealwright, with a suffix for a selector or a list of namespaces", "", "name"),
    (name) => /^([a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?)?$/.test(name),
    "a name of up to 63 lower-case letters, digits and dashes",
  ),
  leaderElectLeaseDuration: checked(
    duration("how long a silent leader keeps the Lease", "15s"),
    (ms) => ms >= 2000,
    "2s or more",
  ),
  listenAddr: address("where the sealing routes and the probes are served", ":8080"),
  listenMetricsAddr: address("where /metrics is served", ":8081"),
  metricsSecure: toggle("serve /metrics over TLS"),
  metricsCertDir: text(
    "the folder of the certificate for /metrics; by default one is made and self-signed",
    "",
    "folder",
  ),
  metricsCertName: text("that certificate's file", "tls.crt", "name"),
  metricsKeyName: text("its key's file", "tls.key", "name"),
  metricsAuth: toggle("serve /metrics only to a Kubernetes token that may get that URL; needs --metrics-secure"),
  readTimeout: duration("time allowed for receiving an HTTP request", "2m"),
  writeTimeout: duration("time allowed for sending an HTTP reply", "2m"),
  logLevel: choice("the least level that is logged", ["debug", "info", "warn", "error"], "info"),
  logFormat: choice("the form of log lines", ["text", "json"], "text"),
  logInfoStdout: toggle("log debug and info lines to stdout, not stderr"),
};

export type Options = FlagValues<typeof flags>;

/** Sealed Secrets' flags that have nothing left to do here, with the reason. */
export const OBSOLETE_FLAGS = new Map([
  ["kubeclient-qps", "requests are paced by the API server's own flow control"],
  ["kubeclient-burst", "requests are paced by the API server's own flow control"],
  ["max-unseal-retries", "failures are retried without end"],
  ["watch-for-secrets", "keys are always followed live"],
  ["old-gc-behavior", "a Secret goes with its SealedSecret through its owner reference"],
]);

/** The namespaces to serve. Absent for all. */
export function servedNamespaces(options: Options, home: string): string[] | undefined {
  const { namespaces, allNamespaces, additionalNamespaces } = options;
  const withHome = !allNamespaces || additionalNamespaces.length > 0;
  const served = new Set([...namespaces, ...(withHome ? [home, ...additionalNamespaces] : [])]);
  return served.size > 0 ? [...served].sort() : undefined;
}
