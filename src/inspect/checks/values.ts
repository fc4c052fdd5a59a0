// Whether an unencrypted value of a Secret gives something away. A value is secret unless it can be seen not to be.
import { decodeBase64 } from "../../formats/base64.ts";
import { VARIABLE } from "./variables.ts";

/** `doubtful` is a stand-in such as "REPLACE_ME", a variable's default, or a file of settings that shows no credential. */
export type Exposure = "none" | "doubtful" | "secret";

/** Stands for a reference. Unlike a word, it cannot be part of a credential. */
const HOLE = "\u2026";
/** Beside the variables: a template's action, a whole value such as `<your-token>`, and `$DB_PASSWORD`. */
const REFERENCE = /\{\{.{0,500}?\}\}|^<[\w .:|/#-]+>$|(?<![\w$])\$([A-Z]+(_[A-Z\d]+)+|PASSWORD|TOKEN|SECRET)\b/g;

const PUBLIC_PEM = /-----BEGIN (CERTIFICATE|(RSA )?PUBLIC KEY|PGP PUBLIC KEY BLOCK)-----[^-]*-----END \1-----/g;
const PUBLIC_SSH_KEY = /^(\S+ )?(ssh-(rsa|ed25519)|ecdsa-sha2-\w+) AAAA\S+.*$/gm;
const ENCRYPTED = /^(-----BEGIN (AGE ENCRYPTED FILE|PGP MESSAGE)|\$ANSIBLE_VAULT;|\0GITCRYPT)/;
/** A repository's address, and the host of any URL. Such names may be long and have digits, as an EKS cluster's does. */
const ADDRESS = new RegExp(
  [
    /(?<=:\/\/|@)(github\.com|gitlab\.com|bitbucket\.org|dev\.azure\.com)[:/][\w./-]+(?![\w./@-])/,
    /(?<=\bgit@)[\w.:/-]+/,
    /(?<=:\/\/)[\w.-]+(?=(:\d+)?([\s"'/]|$))/,
  ]
    .map(({ source }) => source)
    .join("|"),
  "g",
);
const STAND_IN = /^(replace(me|this|d)[a-z]*|placeholder|redacted|todo|your[a-z]+here)$/;
/** An instruction such as UPDATE_ACCESS_KEY, or a variable such as $PASS or __pass__, which could also be a password. */
const STAND_IN_AS_TYPED = /^((UPDATE|INSERT|REPLACE|YOUR)(_[A-Z]+)+|\$([A-Z_]+|[a-z_]+)|__[a-z][A-Za-z_]*__)$/;
/** A variable with the value that it has when it is unset. */
const DEFAULT = /(?<!\$)\$\{\w+:?[=-]"?([^}"]{0,500})"?\}/g;
/** A variable without braces as a URL's user or password. */
const LOGIN_VARIABLE = /(?<=\/\/|:)\$[A-Z_]+(?=[:@])/g;

const SECRET_NAME = /(pass(word|wd|phrase)?|pwd?|secret|token|key|credentials?|auth|authorization|salt|dsn|pin)s?$/;
/** The last word of a key whose value says where something is, who logs in, or how. */
const PUBLIC_WORD = new RegExp(
  "^(url|uri|(end)?point|server|host|hostname|address|addr|domain|port|path|issuer|region|zone|bucket|project|namespace|" +
    "name|user|username|login|email|role|arn|db|dbname|database|schema|type|kind|driver|provider|mode|sslmode|scope|" +
    "version|branch|level|env|environment|tz|timezone|timeout|interval|retention|proxy|shard)s?$",
);
const PUBLIC_ID = /(client|tenant|app|application|installation|project|account|subscription|zone|org)id$/;
const SETTINGS_FILE = /(^config|\.(ya?ml|json|toml|conf|config|cfg|ini|xml|properties|env))$/;

const wordsOf = (key: string): string[] =>
  key
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^a-z]+/)
    .filter(Boolean);

/** Words as a setting's name joins them: HAPolicyConfiguration. */
const CAMEL_CASE = /^([A-Z]{1,4}[a-z]{4,})+$/;

/** A long run of letters with a digit, or with both cases mixed, or a UUID. */
const looksRandom = (text: string): boolean =>
  /[\da-f]{8}(-[\da-f]{4}){3}-/i.test(text) ||
  (text.match(/[A-Za-z\d]{16,}/g) ?? []).some((run) => /\d|[A-Z]{2}[a-z]+[A-Z]/.test(run) && !CAMEL_CASE.test(run));

/** Where a password or a token stands in an address, or after a user's name. */
const LOGINS = [
  /(?:^|\/\/)[^\s/:@]*:([^\s/@]+)@/g,
  // A password with a slash, which a port and a path are not.
  /\/\/[^\s/:@]*:(?!\d+\/|\u2026)([^\s@]+)@/g,
  // GitHub and GitLab take a token as the user.
  /\/\/((?:gh[pousr]_|github_pat_|glpat-)[^\s/:@]+)[:@]/g,
  /\bjdbc:oracle:\w+:\w+\/([^\s@]+)@/g,
];

/** A key, a URL with a password, or a setting such as `password=…` that has a value. */
function showsCredential(text: string): boolean {
  if (text.includes("PRIVATE KEY") || looksRandom(text.replace(ADDRESS, ""))) return true;
  const inUrls = LOGINS.flatMap((login) => Array.from(text.matchAll(login), ([, password = ""]) => password));
  const inSettings = Array.from(
    text.matchAll(/(?<![\w.-])([\w.-]+)["']?[ \t]*[:=>][ \t]*(?=["']?(?:Bearer |Basic )?([^\s"',;&<]*))/g),
    ([, name = "", value = ""]) => (SECRET_NAME.test(wordsOf(name).join("")) ? value : ""),
  );
  return [...inUrls, ...inSettings].some((value) => !isBlank(value));
}

/** Nothing but references and brackets, or a switch. */
const isBlank = (text: string): boolean => /^([\s\u2026{}[\]|>:,/@.-]*|true|false|null)$/i.test(text);

function hasNoText(json: string): boolean {
  let found = false;
  try {
    const value: unknown = JSON.parse(json, (_, each: unknown) => {
      found ||= typeof each === "number" || (typeof each === "string" && each !== "");
      return each;
    });
    return typeof value === "object" && !found;
  } catch {
    return false;
  }
}

/** @param isBase64 for a value under `data`. A variable there is not encoded. */
export function exposureOf(key: string, written: string, isBase64 = false): Exposure {
  const exposure = exposureAsWritten(key, written, isBase64);
  const unset = written.replace(DEFAULT, "$1");
  if (exposure !== "none" || unset === written) return exposure;
  const isCredential = SECRET_NAME.test(wordsOf(key).join("")) || showsCredential(unset);
  return isCredential && exposureAsWritten(key, unset, isBase64) === "secret" ? "doubtful" : "none";
}

function exposureAsWritten(key: string, written: string, isBase64: boolean): Exposure {
  const decoded = isBase64 ? decodeBase64(written.replace(/\s/g, ""))?.toString() : undefined;
  const whole = (decoded ?? written).trim();
  if (ENCRYPTED.test(whole) || hasNoText(whole)) return "none";
  // The name of an item in a reference may have spaces.
  if (/^(op|ref\+\w+):\/\/.*$/.test(whole)) return "none";
  const text = whole
    .replace(VARIABLE, HOLE)
    .replace(REFERENCE, HOLE)
    .replace(LOGIN_VARIABLE, HOLE)
    .replace(PUBLIC_PEM, "")
    .replace(PUBLIC_SSH_KEY, "");
  if (isBlank(text)) return "none";
  if (key === "ca.crt" || key === "tls.crt") return text.includes("PRIVATE KEY") ? "secret" : "none";

  const words = wordsOf(key);
  if (PUBLIC_ID.test(words.join("")) && /^[\w.-]+$/.test(text)) return "none";
  // A page has long runs of letters in its images and scripts.
  if (/\.(html?|css|svg)$/.test(key) && !text.includes("PRIVATE KEY")) return "doubtful";
  if (showsCredential(text)) return "secret";
  // What is left around a reference is the frame that it is put into, unless that is the better part of a password.
  if (text.includes(HOLE)) return SECRET_NAME.test(words.join("")) && /^[^\s:=]{8,}$/.test(text) ? "secret" : "none";
  // A list of users often has their passwords, as in an htpasswd file.
  if (words.at(-1) === "users" && /^[\w.@-]+:\S/m.test(text)) return "secret";
  if (PUBLIC_WORD.test(words.at(-1) ?? "") && !/webhook|secret(url|uri|path)/.test(words.join(""))) return "none";
  const isStandIn = STAND_IN_AS_TYPED.test(text) || STAND_IN.test(text.toLowerCase().replace(/[^a-z\d]/g, ""));
  return isStandIn || SETTINGS_FILE.test(key) ? "doubtful" : "secret";
}
