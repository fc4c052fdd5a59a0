// Seeded, mostly well-typed templates over every function whose result does not depend on chance or the clock.
import fc from "fast-check";
import { dialects } from "../../src/template/functions/dialects.ts";

export const DATA = new Map(
  Object.entries({
    user: Buffer.from("admin"),
    pass: Buffer.from("p@ss w/ö\"rd<&>'\n"),
    blob: Buffer.from([0, 255, 128, 65, 0xc3, 10, 0xe2, 0x82]),
    empty: Buffer.alloc(0),
    port: Buffer.from("5432"),
    json: Buffer.from('{"b":[1,2.5,1e21,null,{"c":"é"}],"a":true,"n":1000000,"m":{"x":"","y":{}},"z":null}'),
  }),
);

const words = (text: string) => text.split(/\s+/);
const quoted = (texts: string[]) => texts.map((text) => JSON.stringify(text));
const one = (choices: string[]) => fc.constantFrom(...choices);
const glued = (pieces: string[], maxLength: number) =>
  fc.array(one(pieces), { maxLength }).map((parts) => JSON.stringify(parts.join("")));

const text = glued(
  [...words("a b Z AB Foo bar 1 20 0 _ - . / : , = % # é Ñ 世 😀 ß \" ' \\ < + y ~ ?"), " ", " ", "\n", "\t"],
  8,
);
const prose = fc
  .array(one([...words("lorem ipsum-dolor it's a: # consectetur-adipiscing-elit é"), "", "\n", "\t"]), {
    minLength: 12,
    maxLength: 40,
  })
  .map((parts) => JSON.stringify(parts.join(" ")));
const numeric = one(
  quoted(words("0 42 -7 007 0x1F 1_000 3.0 2.5 1e3 .5 1. true null 1:30 2024-01-02 Inf 9223372036854775808")),
);
const flags = fc.tuple(
  fc.subarray(["#", "0", "+", "-", " "], { maxLength: 2 }),
  one(["", "", "", "7", "12", "*", "[1]", "[2]"]),
);
const directive = fc
  .tuple(flags, one(["", "", "", ".0", ".2", ".", ".10", ".*"]), one([..."vvvdsqxXfeEgGtTcUbo%z"]))
  .map(([[marks, width], precision, verb]) => `%${marks.join("")}${width}${precision}${verb}`);
const format = fc.array(directive, { minLength: 1, maxLength: 2 }).map((parts) => JSON.stringify(parts.join("|")));
const version = one(quoted(words("1.2.3 v1.2 2 0.0.3 0.2.1 1.3.0 1.2.3-rc.1 1.2.3-rc.10+b 1.2.4-0 0.0.0 2.0.0 one")));
const term = fc.tuple(
  one(["", ...words("= != > < >= <= ~ ~> ^")]),
  one(words("1 1.2 1.2.3 1.x * 0.2 0.0.3 0 1.2.3-rc.2 1.2.x-0 v2")),
);
const constraint = fc
  .tuple(term, one([",", " ", " || ", ", "]), fc.option(term, { freq: 2 }))
  .map(([a, glue, b]) => JSON.stringify(a.join("") + (b ? glue + b.join(" ") : "")));
const layout = glued(
  [...words("2006 01 02 15 04 05 Jan January Mon Monday _2 3 PM .000 .999 Z07:00 -0700 MST 06 002 T - :"), " "],
  6,
);
const duration = one(quoted(words("1h -90m 1.5h30s 250ms 0 3us 8760h1ns 36h soon")));
const time = one(
  quoted(words("2024-02-29T23:59:58.25Z 1999-07-20T20:17:40-04:00 2001-09-09T01:46:40+05:30 2023-02-29T00:00:00Z")),
).map((date) => `(toDate "2006-01-02T15:04:05Z07:00" ${date})`);
const pattern = one(quoted(words("a [a-z]+ \\d* (.)(.) ^ \\b (?i)z|é (?P<w>\\w+) . x* \\s+ [^a] $ (")));
const url = glued(words("https:// db:// // u:p@ u%40x@ host [::1] :80 / a%20b é ?q=1 #f .. %zz mailto:"), 6);

/** Arguments that mean something to one family of functions, by position. */
const special = (name: string) =>
  [
    [/^printf$/, [format]],
    [/chunk/i, [one(["1", "2", "5"])]],
    [/^semver$/, [version]],
    [/^semverCompare$/, [constraint, version]],
    [
      /^(date|dateInZone|date_in_zone)$/,
      [layout, time, one(quoted(["UTC", "America/New_York", "Europe/Berlin", "No/Where"]))],
    ],
    [/^htmlDate/, [time, one(quoted(["Asia/Tokyo", "Pacific/Auckland"]))]],
    [/[dD]ate_?[mM]odify|^duration/, [duration]],
    [
      /[rR]egex(?!Quote)/,
      [pattern, undefined, /Replace/.test(name) ? glued(words("$1 ${2}x $w $$ $ - $0"), 3) : undefined],
    ],
    [/^urlParse$/, [url]],
    [/^urlJoin$/, [url.map((address) => `(urlParse ${address})`)]],
    [/^b(32|64)dec|^hexdec/, [glued([...words("YQ MFRGG ME AAAA = == ! Zm9v"), "\n"], 4)]],
  ].find(([family]) => family.test(name))?.[1] ?? [];

// Helm replaces fromJson and lacks hexdec. Go orders keys and values at random.
const excluded =
  /^(rand|uuid|now|ago|shuffle|bcrypt|htpasswd|derivePassword|..cryptAES|fail|call|keys|values|fromJson|fromYaml|(must)?[tT]oDate|set$)/;
const functions = [...dialects.sealed, ["toYaml", dialects.external.get("toYaml")]].filter(
  ([name]) => !excluded.test(name),
);
const takesList =
  /^(must)?(append|push|prepend|first|last|rest|initial|reverse|compact|uniq|without|slice)$|^(concat|sortAlpha|index|len)$/i;

const { expression } = fc.letrec((tie) => {
  const nested = (leaf, ...deeper) =>
    fc.oneof({ maxDepth: 2, depthIdentifier: "depth" }, { arbitrary: leaf, weight: 4 }, ...deeper);
  const calls = (names: string) =>
    fc.oneof(...functions.filter(([name]) => words(names).includes(name)).map(call)).map((c) => `(${c})`);

  function call([name, { parameters, rest }]) {
    const argument = ({ name: type }, index) => {
      if (special(name)[index]) return special(name)[index];
      if (type === "value" && (index === 0 ? takesList.test(name) : /has$|chunk|join/i.test(name))) return tie("list");
      return tie(type);
    };
    const others = rest ? fc.array(tie(rest.name), { maxLength: 3 }) : fc.constant([]);
    return fc.tuple(fc.tuple(...parameters.map(argument)), others, fc.boolean()).map(([fixed, more, piped]) => {
      const all = [...fixed, ...more];
      return piped && all.length > 0 && all.at(-1) !== "nil"
        ? `${all.pop()} | ${name} ${all.join(" ")}`
        : `${name} ${all.join(" ")}`;
    });
  }

  const key = one(quoted(words("a b m x a10 a9 B _")));
  return {
    expression: fc.oneof(...functions.map(call), { arbitrary: calls("printf toYaml"), weight: 40 }),
    string: nested(
      fc.oneof(text, text, text, prose, numeric, key, one([...DATA.keys()].map((name) => `$.${name}`))),
      calls("toString trim b64enc upper cat"),
    ),
    int: one(words("0 1 2 3 4 5 7 8 12 -1 -3 0x10 'a' 2.0")),
    float64: one(words("0.5 0.1 2.5 -1.25 1e6 123456.789 1e-7 1e21 0.0 0.125 99.995")),
    bool: one(["true", "false"]),
    "time.Time": time,
    list: nested(one(["(list)", "(until 3)", '(splitList "," "b,a,,b")', "(mustFromJson $.json).b", "(rest list)"]), {
      arbitrary: calls("list"),
      weight: 6,
    }),
    dict: nested(one(["(dict)", "(mustFromJson $.json)"]), {
      arbitrary: fc
        .array(fc.tuple(fc.oneof(key, key, text), tie("value")), { maxLength: 4 })
        .map((pairs) => `(dict ${pairs.flat().join(" ")})`),
      weight: 8,
    }),
    value: nested(
      fc.oneof(
        tie("string"),
        tie("string"),
        tie("int"),
        tie("float64"),
        tie("bool"),
        one(["nil", "(add 1 2)", "9223372036854775807"]),
      ),
      tie("list"),
      tie("dict"),
    ),
  };
});

const shown = expression.map((call) => `{{ $r := ${call} }}{{ $r }}|{{ printf "%T %#v" $r (toJson $r) }}`);

const subject = one([
  "$.user",
  "$.empty",
  ".",
  "$v",
  "0",
  "3",
  "(list 1 nil 2)",
  "(list)",
  "(mustFromJson $.json)",
  "(eq $v 1)",
]);
const sequence = one(["3", "0", "(list 1 nil 2)", "(list)", "(mustFromJson $.json)", "(until 2)", "$.absent"]);
const { block } = fc.letrec((tie) => {
  const action = (inside) =>
    fc.tuple(one(["{{", "{{ ", "{{- "]), inside, one(["}}", " }}", " -}}"])).map((parts) => parts.join(""));
  const tagged = (word: string, values) => action(values.map((value) => `${word} ${value}`));
  const join = (...parts) => fc.tuple(...parts).map((texts) => texts.join(""));
  const [end, otherwise] = ["end", "else"].map((word) => action(fc.constant(word)));
  const orNothing = (part) => fc.option(part, { nil: "", freq: 2 });
  const ending = join(orNothing(join(otherwise, tie("block"))), end);
  const branch = (word: string) =>
    join(tagged(word, subject), tie("block"), orNothing(join(tagged(`else ${word}`, subject), tie("block"))), ending);
  const jump = join(tagged("if", subject), action(one(["break", "continue"])), end);
  const loop = join(
    one(["range", "range $v :=", "range $v =", "range $k, $v :="]).chain((head) => tagged(head, sequence)),
    tie("block"),
    orNothing(jump),
    tie("block"),
    ending,
  );
  const leaf = fc.oneof(
    one(["x", " ", "\n y\t", "}}", "{{/* c */}}", "{{- /* c */ -}}"]),
    action(subject),
    tagged("$v :=", subject),
    tagged("$v =", subject),
  );
  return {
    block: fc
      .array(fc.oneof({ maxDepth: 2 }, leaf, branch("if"), branch("with"), loop), { maxLength: 3 })
      .map((parts) => parts.join("")),
  };
});

export function generate(seed: number, count: number): string[] {
  const structured = block.map((body) => `{{ $v := 1 }}${body}{{ $v }}`);
  return fc.sample(fc.oneof({ arbitrary: shown, weight: 6 }, structured), { seed, numRuns: count, unbiased: true });
}
