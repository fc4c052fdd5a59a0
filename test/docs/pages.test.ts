import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { REASONS } from "../../src/problem.ts";
import { ROOT } from "../support/index.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const filesIn = (folder, pattern) =>
  readdirSync(join(ROOT, folder), { recursive: true })
    .filter((file) => pattern.test(file))
    .map((file) => join(folder, file));
const pages = ["README.md", "CONTRIBUTING.md", "SECURITY.md", ...filesIn("docs", /\.md$/)];
const matches = (text, pattern) => Array.from(text.matchAll(pattern), ([, group]) => group);

test("the page of reasons has every reason, and no other", () => {
  const [failures] = read("docs/reasons.md").split("## Warnings that are not failures");
  expect(matches(failures, /^\| `(\w+)`/gm).sort()).toEqual([...REASONS].sort());
});

test("the page of annotations has every name under sealwright.dev/", () => {
  const source = filesIn("src", /(?<!\.test)\.ts$/)
    .map(read)
    .join();
  const names = new Set(matches(source, /"sealwright\.dev\/([a-z-]*[a-z])"/g));
  expect(names.size).toBeGreaterThan(15);
  const page = read("docs/annotations.md");
  expect([...names].filter((name) => !new RegExp(`[\`/]${name}[\`:]`).test(page))).toEqual([]);
});

test.for(pages)("every link in %s leads to a file and a heading", (page) => {
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const isDead = (link) => {
    const [file, anchor] = link.split("#");
    const path = file ? join(dirname(page), file) : page;
    if (!existsSync(join(ROOT, path))) return true;
    return (
      anchor &&
      !matches(read(path), /^#+ (.*)$/gm)
        .map(anchorOf)
        .includes(anchor)
    );
  };
  expect(matches(read(page), /\]\((?!https?:)([^)\s]+)\)/g).filter(isDead)).toEqual([]);
});

test.for(["docs/architecture.md", "docs/extending.md"])("every file that %s names exists", (page) => {
  const homes = ["", "src", "src/features/external", "src/features/external/providers", "src/features/sealed"];
  const named = matches(read(page), /`([\w/.-]+\.ts)`/g);
  expect(named.length).toBeGreaterThan(5);
  expect(named.filter((file) => !homes.some((home) => existsSync(join(ROOT, home, file))))).toEqual([]);
});

test("the deliberate differences in the tests are those that the migration guide lists", () => {
  const tests = filesIn("test", /\.ts$/).map(read).join();
  const listed = read("docs/migrating.md").split("\n## Differences")[1].split("\n## ")[0];
  expect(matches(listed, /^\| `([a-z-]+)`/gm).sort()).toEqual([...new Set(matches(tests, /differs\("(.*?)"/g))].sort());
});
