import { expect, test } from "vitest";
import { dialects } from "../../src/template/functions/dialects.ts";
import { pkiFunctions } from "../../src/template/functions/pki.ts";
import { DATA, generate } from "./generator.ts";
import { differences, FAILS, renderHere, renderWithHelm } from "./helm.ts";

const lines = (text: TemplateStringsArray) => text.raw[0].trim().replaceAll("´", "`").split("\n");

const constructs = lines`
postgres://{{ .user }}:{{ .pass | urlquery }}@db:{{ .port }}/app
{{ dict "auths" (dict "r.io" (dict "auth" (printf "%s:%s" .user .pass | b64enc))) | toJson }}
{{ .blob }}|{{ len .blob }}|{{ index .blob 1 }}|{{ .blob | toJson }}|{{ .blob | quote }}|{{ printf "%x % #X" .blob .blob }}
{{ .absent }} {{ .absent | default "d" }} {{ quote .absent }} {{ print .absent }} {{ html .absent }}
a  {{- 1 -}}  b {{- /* c */ -}} c {{/* }} */}} {{-1}} {{ 1  -}} d
{{ 0x1F }} {{ 0o17 }} {{ 017 }} {{ 0b11 }} {{ 1_000 }} {{ 1e3 }} {{ 1e6 }} {{ .5 }} {{ 0x1p-2 }} {{ 1i }} {{ 1+2i }} {{ -0x1e }} {{ +3 }}
{{ 'a' }} {{ '\n' }} {{ '\'' }} {{ '世' }} {{ '\xff' }} {{ "\u00e9\xff\101\U0001F600\a" }} {{ ´a\n"b´ }}
{{ $a := 1 }}{{ if true }}{{ $a := 2 }}{{ $a }}{{ end }}{{ $a }}{{ if $b := 3 }}{{ $a = $b }}{{ end }}{{ $a }}
{{ range $k, $v := . }}{{ $k }}={{ len $v }},{{ end }}{{ range $i := add 1 1 }}{{ typeOf $i }}{{ end }}
{{ range until 5 }}{{ if eq . 1 }}{{ continue }}{{ end }}{{ if eq . 3 }}{{ break }}{{ end }}{{ . }}{{ end }}
{{ range 2 }}a{{ range list }}{{ else }}{{ break }}{{ end }}b{{ range list }}{{ else }}{{ continue }}{{ end }}c{{ end }}
{{ with .empty }}a{{ else with .user }}{{ . }}{{ $.port }}{{ else }}c{{ end }}
{{ block "greet" .user }}hello {{ . }} {{ $ }}{{ end }} {{ template "greet" }} {{ template "greet" 1 | add 2 }}
{{ block "down" 3 }}{{ . }}{{ if . }}{{ template "down" sub . 1 }}{{ end }}{{ end }}
{{ and 1 0 (fail "x") }} {{ or 0 "a" (fail "x") }} {{ 2 | and 1 }} {{ 0 | or }} {{ or nil nil }} {{ eq 1 2 1 }} {{ eq nil nil }}
{{ (dict "a" (dict "b" 1)).a.b }} {{ index (dict "a" (list 1 2)) "a" 1 }} {{ (split "," "a,b")._1 }} {{ dict.x }} {{ 1 | }}
{{ $é := dict "世" 1 }}{{ $é.世 }} {{ $d := dict }}{{ $_ := set $d "__proto__" 1 }}{{ $d }} {{ $d.constructor }}
{{ keys (dict "b" 1 "a" 2) (dict "c" 3) | sortAlpha }} {{ values (dict "a" 1) }} {{ dig "a" "b" 0 (dict "a" (dict "b" 1)) }}
{{ $l := splitList "," "b,a" }}{{ $_ := sortAlpha $l }}{{ $l }} {{ $a := dict "x" (dict) }}{{ $_ := set (deepCopy $a).x "k" 1 }}{{ $a }}
{{ printf "%[2]d %[1]d %d %d" 1 2 }} {{ printf "%*d|%-*d|%.*f" 4 1 4 2 1 2.25 }} {{ printf "%d" 1 2 }} {{ printf "%" }} {{ printf "%[9]d %!" 1 }}
{{ printf "%v %v %08.3f %+.2e %g %x %v" 1e20 1e-5 -3.14159 12345.678 2.5 1.5 (float64 "-Inf") }} {{ printf "%.1f %d" 1+2i 1i }}
{{ add 9223372036854775807 1 }} {{ div -7 2 }} {{ mod -7 2 }} {{ addf 0.1 0.2 }} {{ divf 10 3 }} {{ round 123.555 2 }} {{ int 1e30 }}
{{ $v := semver "v1.2.3-a.1+b" }}{{ $v.Major }}{{ $v.Minor }}{{ $v.Patch }}{{ $v.Prerelease }}{{ $v.Metadata }}{{ $v.Original }}{{ $v.String }} {{ $v.IncMinor }} {{ $v.IncPatch }} {{ $v.IncMajor }}
{{ $v := semver "1.2.3" }}{{ semver "1.4.3" | $v.Compare }} {{ $v.LessThan $v }} {{ $v.GreaterThan $v }} {{ $v.Equal $v }} {{ semverCompare "1.1 - 1.4" "1.4.5" }}
{{ $t := toDate "2006-01-02" "2024-01-31" }}{{ $t.AddDate 0 1 0 }} {{ $t.Year }} {{ $t.Month }} {{ $t.Day }} {{ $t.YearDay }} {{ $t.Weekday }} {{ int $t.Month }} {{ $t.Unix }} {{ $t.UnixMilli }} {{ $t.UnixMicro }} {{ $t.UnixNano }}
{{ $t := mustToDate "Mon Jan _2 3:04:05PM MST 06" "tue FEB  3 4:05:06.25PM EST 99" }}{{ $t }} {{ $t.UTC.Format "Z07:00" }} {{ $t.Hour }}{{ $t.Minute }}{{ $t.Second }}{{ $t.Nanosecond }} {{ $t.Local.String }}
{{ $t := toDate "2006 002 -0700" "2024 060 +0130" }}{{ $u := $t.Add 90000000000 }}{{ $u.Sub $t }} {{ $t.Before $u }} {{ $t.After $u }} {{ $t.Equal $t }} {{ $u.Truncate 3600000000000 }} {{ (toDate "2006" "x").IsZero }}
{{ date "2006-01-02" 86400 }} {{ dateInZone "15:04 MST" 1720000000 "Asia/Kolkata" }} {{ dateInZone "MST" 1720000000 "America/Sao_Paulo" }} {{ dateInZone "MST" 1720000000 "Europe/London" }}
{{ now | typeOf }} {{ now | dateModify "-50h" | durationRound }} {{ now | dateModify "-3h" | ago | trunc 4 }} {{ duration (add 95 0) }}
{{ derivePassword 1 "long" "password" "user" "example.com" }} {{ derivePassword 2 "maximum" "p" "é" "s" }} {{ derivePassword 1 "x" "p" "u" "s" }}
{{ range list "long" "medium" "short" "basic" "pin" }}{{ derivePassword 7 . "p" "u" . }} {{ end }}
{{ encryptAES "key" .blob | decryptAES "key" }} {{ htpasswd "a:b" "c" }} {{ repeat 73 "a" | bcrypt }} {{ bcrypt "a" | trunc 7 }}
{{ randAlphaNum 9 | len }} {{ randAlpha 0 }} {{ randNumeric -1 }} {{ randAscii 3 | len }} {{ randBytes 4 | len }} {{ randInt 3 4 }} {{ uuidv4 | len }} {{ shuffle "éé" }}
{{ fromYaml "a: yes\nb: 010\nc: 1_000\nd: 1:30\ne: 2024-01-02\nf: ~\ng: '1'\nh: 1e3\n1: .5\nn: !!str 5\ni:\nj: !!binary aGk=" | toJson }}
{{ fromYaml "base: &b {x: 1, w: [a, b]}\nuse:\n  x: 0\n  <<: *b\n  z: |\n    two\n    lines\n---\nnext: 1" | toYaml }}
{{ fromYaml "" | toJson }} {{ hasKey (fromYaml "- a") "Error" }} {{ hasKey (fromYaml "a: [") "Error" }} {{ fromYaml "a: 1\na: 2" }}
{{ toYaml (dict "a\nb" (list 1 (dict "c" 1)) (repeat 130 "k") (dict "a" 1) "k" "  x\ny\n\n" "big" 12345678.0 "f" 1234567.5) }}
`;

const mistakes = lines`
{{ .db-pass }}
{{ .user.name }}
{{ .user "argument" }}
{{ nosuch }}
{{ $nosuch }}
{{ nil }}
{{ break }}
{{ 08 }}
{{ 18446744073709551615 }}
{{ "\q" }}
{{ 1 | 2 }}
{{ (1 }}
{{ /* spaced */ }}
{{ if }}{{ end }}
{{ if 1 }}{{ else }}{{ else }}{{ end }}
{{ range .user }}{{ end }}
{{ range $a, $b := 3 }}{{ end }}
{{ template "nosuch" }}
{{ eq 1 1.0 }}
{{ eq (list) (list) }}
{{ lt true false }}
{{ repeat (add 1 2) "a" }}
{{ upper .absent }}
{{ slice "abc" 1 2 }}
{{ index (list 1) 1 }}
{{ call .user }}
{{ div 1 0 }}
{{ fail "stop" }}
{{ mustToDate "2006-01-02" "2023-02-29" }}
`;

const generated = generate(20260101, 4000);

test.concurrent("every construct gives Go's bytes", async () => {
  expect(await Promise.all(constructs.map((template) => renderHere(template, DATA)))).not.toContain(FAILS);
  expect(await differences(constructs, DATA)).toEqual([]);
});

test.concurrent("what Go refuses is refused", async () => {
  for (const template of mistakes) expect(await renderHere(template, DATA), template).toBe(FAILS);
  expect(await differences(mistakes, DATA)).toEqual([]);
});

test.concurrent("generated templates give Go's bytes", async () => {
  expect(await differences(generated, DATA, 25)).toEqual([]);
});

test.concurrent("each side decrypts what the other's encryptAES made", async () => {
  const [fromGo] = await renderWithHelm(['{{ encryptAES "key" .blob }}'], DATA);
  const fromHere = await renderHere('{{ encryptAES "key" .blob }}', DATA);
  expect(await renderHere(`{{ decryptAES "key" "${fromGo}" }}`, DATA)).toBe(DATA.get("blob").toString("latin1"));
  expect(await renderWithHelm([`{{ decryptAES "key" "${fromHere}" }}`], DATA)).toEqual([
    DATA.get("blob").toString("latin1"),
  ]);
});

test("no function escapes comparison", () => {
  const used = new Set([...constructs, ...mistakes, ...generated].join(" ").match(/\w+/g));
  const unused = [...dialects.external.keys()].filter((name) => !used.has(name) && !(name in pkiFunctions));
  // sealed-secrets.test.ts has fromJson, render.test.ts has hexdec, and pki.test.ts has the rest.
  expect(unused).toEqual(["fromJson", "hexdec"]);
});
