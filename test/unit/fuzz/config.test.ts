import { expect, test } from "@jest/globals";
import fc from "fast-check";
import picomatch from "picomatch";
import { parse, stringify } from "yaml";
import { configDuringRepair } from "../../../domain/config/broken-file.ts";
import { compileGlobs, globsIn } from "../../../domain/config/globs.ts";
import { parseConfig } from "../../../domain/config/parse.ts";
import { exclusionMatcher } from "../../../domain/config/paths.ts";
import { configSchema, DEFAULT_CONFIG } from "../../../domain/config/schema.ts";
import { readYaml } from "../../../domain/config/yaml.ts";
import { always, oneOf, textOf } from "./always.ts";

const pathOf = (name) => fc.array(name, { minLength: 1, maxLength: 3 }).map((names) => names.join("/"));
const paths = fc.array(pathOf(textOf([..."abA1-", ".js"], 3, 1)), { minLength: 20, maxLength: 20 });
const name = fc
  .tuple(
    textOf(["a", "b", "A", ".js", "?", "[ab]", "[^a]", "[[:digit:]]", "{a,b1}", "{1..3}", "@(a|b)", "+(a|1)"], 1, 1),
    textOf(["", "*", "*a", "-", "{,a}", "*(ab)", ".js"], 1),
  )
  .map((pieces) => pieces.join(""));
const glob = pathOf(fc.oneof(name, oneOf("**", "*", "*.js"))).filter((text) => !/\*\*\/\*\*|^[^a]*\/\*\*$/.test(text));
const junk = textOf([..."*?[]{}()|,!@+\\/-^a. ", "**", "..", "[:alpha:]", "[:constructor:]", "{9..1}", "😀", "\n"]);

test("a list of globs matches what picomatch matches with each", () => {
  always(fc.array(glob, { maxLength: 4 }), paths, fc.boolean(), (globs, names, ignoresCase) => {
    const globsOf = compileGlobs(globs, { ignoresCase });
    const options = { dot: true, nocase: ignoresCase, fastpaths: false };
    const peers = globs.map((each) => picomatch([each, each.replace(/(\/\*\*)?$/, "/**/*")], options));
    for (const path of names)
      expect([path, globsOf(path).toSorted()]).toEqual([path, [...peers.keys()].filter((at) => peers[at](path))]);
  });
});

test("any text is a glob, and escaped it matches itself", () => {
  always(junk, (text) => {
    expect(compileGlobs(globsIn(text))(text).length).toBeLessThanOrEqual(globsIn(text).length);
    const path = `a${text.replace(/[/\\ ]/g, "")}a`;
    expect(compileGlobs([path.replace(/[^a]/g, "\\$&")])(path)).toEqual([0]);
  });
});

test("a negation matches the names that its glob does not", () => {
  always(name, textOf([..."abA1-", ".js"], 3), (inner, text) => {
    expect(compileGlobs([`x!(${inner})`])(`x${text}`).length).toBe(1 - compileGlobs([`x${inner}`])(`x${text}`).length);
  });
});

test.each([
  ["**.js", "a/b.js", "a/b.ts"],
  ["**.{js,ts}", "b.ts", "b.md"],
  ["v{08..12}", "v09/a", "v9/a"],
  ["[!a]*", "b", "a"],
  ["{src/**,lib}/*.ts", "src/a.ts", "lib/a/b.ts"],
  ["app/[id]/*.@(ts|tsx)", "app/[id]/a.tsx", "app/[id]/a.js"],
  ["{{name}}/**", "{{name}}/a", "name/a"],
  ["private/**", "private/a\nb", "privateer"],
  ["keys/**|*.pem", "a.pem", "a.js"],
  ["a|b", "a|b/c", "c"],
  ["db/[0-9]+_*.sql", "db/001_users.sql", "db/_users.sql"],
  ["**/*.ts(x)?", "src/a.ts", "src/a.tsv"],
  ["app/[id]/+page.js", "app/[id]/+page.js", "app/[id]/page.js"],
  ["v{7..31}", "v31", "v32"],
])("%s matches %j and not %j", (pattern, yes, no) => {
  expect([yes, no].map(compileGlobs([pattern]))).toEqual([[0], []]);
});

test.each(["*-*-*-*-*-*-*-*-*-*", "{*-,*b-}".repeat(25), "+(*(a|b|ab)|-|*-)", "*-!(x*)-!(y*)-*"])(
  "the wildcards %s are matched without backtracking",
  (wildcards) => {
    const start = `docs/${"ab-".repeat(1000)}`;
    const isExcluded = exclusionMatcher({ path_filters: [`!**/${wildcards}.snap`] });
    expect([`${start}.md`, `${start}.snap`].map(isExcluded)).toEqual([false, true]);
  },
);

test("globs that take too much work are refused by name, and neither keep nor exclude", () => {
  const [path] = fc.sample(textOf(["a", "b"], 4000, 4000), { seed: 1, numRuns: 1 });
  const isExcluded = exclusionMatcher({ path_filters: ["!dist", `!*a${"?".repeat(200)}`] });
  expect(() => isExcluded(path)).toThrow(/take too much work.*"!\*a\?\?/);
});

test("long globs cost nothing until paths lead into them, and then use up the steps", () => {
  const isExcluded = exclusionMatcher({
    path_filters: Array.from({ length: 200 }, (_, at) => `!${at}-${"{100..199}".repeat(29)}`),
  });
  const paths = Array.from({ length: 200 }, (_, at) => `${at}-${"150".repeat(29)}`);
  expect(["src/a.ts", paths[0]].map(isExcluded)).toEqual([false, true]);
  expect(() => paths.map(isExcluded)).toThrow(/take too much work/);
});

const KEYS = `path_filters path_instructions path instructions reviews language min_severity pre_merge_checks title mode
  custom_checks name audit parts __proto__ toString`.split(/\s+/);
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    oneOf("error", "!dist/**", "src", "a: b", "*a", 7, true),
    fc.array(tie("tree"), { maxLength: 3 }),
    fc.dictionary(oneOf(...KEYS), tie("tree"), { maxKeys: 3 }),
  ),
}));
const YAML = [
  ...KEYS.map((key) => `${key}: `),
  ..."\n\n\n[]{},\"'#|>?\t\\x\0",
  "\n  ",
  "- ",
  "&a ",
  "*a",
  "<<: ",
  "!a/**",
  "!!set ",
  "---",
];

test("values are read as the YAML library reads them, with their aliases", () => {
  always(tree, tree, (shared, other) => {
    const text = stringify({ a: shared, b: [other, shared] });
    expect(JSON.stringify(readYaml(text).value)).toBe(JSON.stringify(parse(text)));
  });
});

test("a merge gives way to the map's own keys, and to an earlier merge", () => {
  const text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}";
  expect(readYaml(text).value.c).toEqual({ x: 3, y: 1, z: 2 });
});

test("any file gives a valid configuration, or a problem with its line", () => {
  const written = fc.dictionary(oneOf(...KEYS), tree).map((value) => stringify(value));
  always(oneOf(".assay.yaml", ".coderabbit.yaml"), fc.oneof(textOf(YAML), written), (file, text) => {
    const parsed = parseConfig(file, text);
    if ("problem" in parsed) expect(parsed.problem).toMatch(/^\.\w+\.yaml, line [1-9]\d*: /);
    else expect(configSchema.strip().safeParse(parsed.config).error).toBeUndefined();
  });
});

test("an exclusion is made out in a broken file, whatever stands around it", () => {
  always(textOf(YAML), textOf(YAML), oneOf('"!private/**"', "!private/**", "[!private/**]"), (before, after, entry) => {
    const base = { file: ".assay.yaml", problem: "Broken.", text: `${before}\n- ${entry}\n${after}` };
    const head = { file: ".assay.yaml", text: "", config: DEFAULT_CONFIG, notes: [] };
    expect(configDuringRepair(base, head, [".assay.yaml"]).config.path_filters).toContain("!private/**");
  });
});

const lines = (count: number, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

test.each([
  ["20,000 aliases", `a: &a x\nb: [${"*a,".repeat(20_000)}]`, "line 2: the file has over 20,000"],
  ["20,000 keys", lines(20_000, (at) => `key${at}: 1`), "line 5001: the file has over 20,000"],
  ["100,000 wrong escapes", `a: "${"\\q".repeat(100_000)}"`, "line 1: the file has over 20,000"],
  [
    "aliases of aliases",
    `a0: &a0 x\n${lines(15, (at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}, *a${at}]`)}`,
    "written out",
  ],
  ["900 long globs", lines(900, () => `- !${"a*".repeat(149)}`), "line 837: the file has over 250,000 characters"],
  ["a long quoted text", `a: "${"x".repeat(250_000)}"`, "line 1: the file has over 250,000 characters"],
  ["an alias inside its anchor", "a: &a [*a]", "refers to itself"],
  ["nested brackets", "[".repeat(50_000), "nested over 20 deep"],
  ["nested keys", lines(1200, (at) => `${" ".repeat(at)}a:`), "nested over 20 deep"],
])("a file of %s is refused", (_, text, problem) => {
  expect(parseConfig(".coderabbit.yaml", text)).toEqual({ problem: expect.stringContaining(problem) });
});
