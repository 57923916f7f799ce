import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "@jest/globals";
import { configSchema } from "../../domain/config/schema.ts";
import { settingsSchema } from "../../domain/settings.ts";
import { packageRoot } from "../../infra/system/files.ts";

const read = (path: string) => readFileSync(join(packageRoot, path), "utf8");
const filesIn = (folder: string, pattern: RegExp) =>
  readdirSync(join(packageRoot, folder), { recursive: true })
    .filter((name) => pattern.test(name))
    .map((name) => join(folder, name));
const all = (text: string, pattern: RegExp) => [...new Set([...text.matchAll(pattern)].map(([, found]) => found))];

const pages = ["README.md", ...filesIn("docs", /\.md$/)];
const manual = pages.map(read).join("\n");
const help = (...args: string[]) =>
  execFileSync(process.execPath, [join(packageRoot, "dist/cli.js"), ...args, "--help"], { encoding: "utf8" });

function expectAllIn(text: string, names: string[]) {
  expect(names.length).toBeGreaterThan(3);
  expect(names.filter((name) => !new RegExp(`(?<![\\w-])${name}(?![\\w-])`).test(text))).toEqual([]);
}

test("every command and flag is in the manual", () => {
  const commands = all(help().split("Commands:")[1], /^ {2}([a-z-]+)/gm).filter((name) => name !== "help");
  const flags = commands.flatMap((name) => all(help(name), /^ {2}(--[a-z-]+)/gm));
  expectAllIn(manual, [...commands.map((name) => `assay ${name}`), ...flags]);
});

test("every setting is on its page", () => {
  const rows = all(read("docs/reference/configuration.md"), /^\| `(\w+)`/gm);
  expectAllIn(rows.join(" "), Object.keys(settingsSchema.shape));
  expectAllIn(read("docs/reference/configuration.md"), Object.keys(configSchema.shape));
});

test("every variable that the host reads is in the manual", () => {
  const source = ["api", "app", "cli", "infra", "worker"]
    .flatMap((folder) => filesIn(folder, /\.tsx?$/))
    .map(read)
    .join("\n");
  expectAllIn(manual, all(source, /(?:"|\benv\.)((?:ASSAY|TEMPORAL|SMTP|DATABASE|DOCKER)_[A-Z_]+)\b/g));
});

test("every npm script is in the manual", () => {
  const scripts = Object.keys(JSON.parse(read("package.json")).scripts).filter((name) => name !== "prepare");
  expectAllIn(
    manual,
    scripts.map((name) => `npm (run )?${name}`),
  );
});

test("every page is linked from the README, and every link leads to a page and a heading", () => {
  expectAllIn(read("README.md"), pages.slice(1));
  const anchorsOf = (page: string) =>
    all(read(page), /^#+ (.*)$/gm).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...pages, "CHANGELOG.md"].flatMap((page) =>
    all(read(page), /\]\((?!https?:)([^)]+)\)/g).filter((link) => {
      const [path, anchor] = link.split("#");
      const target = path === "" ? page : join(dirname(page), path);
      return !existsSync(join(packageRoot, target)) || (anchor && !anchorsOf(target).includes(anchor));
    }),
  );
  expect(broken).toEqual([]);
});

test("the internals name only files that exist, and functions that those files hold", () => {
  const text = filesIn("docs/internals", /\.md$/).map(read).join("\n");
  const toWrite = all(text, /Write `([^`]+)`/g);
  const paths = all(text, /`((?:activities|api|app|domain|infra|reviewer|scripts|test|workflows)\/[\w./-]*)`/g);
  const missing = paths.filter((path) => !path.includes("NAME") && !existsSync(join(packageRoot, path)));
  expect(missing).toEqual(toWrite);
  const functions = [...text.matchAll(/`([a-z]\w+)` in `([\w./-]+\.ts)`/g)];
  expect(functions.length).toBeGreaterThan(10);
  const lost = functions.filter(([, name, path]) => !read(path).includes(`function ${name}`));
  expect(lost.map(([mention]) => mention)).toEqual([]);
});

test("the examples of extensions import what exists", () => {
  const examples = [...read("docs/internals/extending.md").matchAll(/Write `([^`]+)`:\s+```ts(.*?)```/gs)];
  expect(examples).toHaveLength(2);
  for (const [, path, code] of examples) {
    for (const [, names, from] of code.matchAll(/import (?:type )?\{ (.*) \} from "(.*)"/g)) {
      const exported = all(read(join(dirname(path), from)), /^export (?:async )?\w+ (\w+)/gm);
      expect(exported).toEqual(expect.arrayContaining(names.replaceAll("type ", "").split(", ")));
    }
  }
});
