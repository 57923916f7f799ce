import { execFileSync } from "node:child_process";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { strToU8, zipSync } from "fflate";
import type { Jail } from "../../infra/jail/jail.ts";
import { openJail } from "../../infra/jail/open-jail.ts";
import { openEnvironments } from "../support/environment.ts";
import { runJailed } from "../support/jail-behaviour.ts";
import { repositories } from "../support/repository.ts";

const made = repositories();
afterAll(made.remove);

const manifest = (name, fields = {}) => JSON.stringify({ name, version: "1.0.0", ...fields });

describe("Tests run the head's code", () => {
  let jail: Jail;
  beforeAll(async () => {
    jail = await openJail(() => {}, { ASSAY_JAIL: "bubblewrap" });
  });

  /** Sets `base` up. Returns what runs a command with that layer, on a commit that changes some files. */
  async function setUp(base, command, toolchains = []) {
    const repository = made.create();
    repository.commit(base);
    const layer = made.folder();
    const run = async (script, environment, options) => {
      // A shallow clone lacks the commit that was set up, and a cached checkout is older than the layer.
      const checkout = async (folder) => {
        repository.git("clone", "-q", "--depth=1", `file://${repository.folder}`, folder);
        execFileSync("sh", ["-c", "git ls-files -z | xargs -0 touch -h -d 2020-01-01"], { cwd: folder });
      };
      const result = await runJailed(jail, `set -e\n${script}`, {
        checkout,
        job: undefined,
        prompt: undefined,
        onModelConnection: undefined,
        environment: { toolchains, variables: {}, path: [], ...environment },
        ...options,
      });
      expect({ code: result.code, ...result.printed }).toMatchObject({ code: 0 });
      return { ...result.printed, lines: result.printed.stdout.trim().split("\n") };
    };
    await run(command, {}, { keepLayerIn: layer });
    return (change, script, options = {}) => {
      repository.git("switch", "--quiet", "--force-create", "feature", "main");
      repository.commit(change);
      return run(script, { layer }, options);
    };
  }

  test("an output stays until a commit changes what set-up read, and dependencies always do", async () => {
    const on = await setUp(
      { "src/a.js": "base", "src/b.js": "b", "test/a.js": "test", "README.md": "Read me" },
      `mkdir -p dist/vendor node_modules/x/dist tools/env ~/.cache vendor
       cat README.md src/*.js > dist/all.js; git status --short; git describe --always --dirty
       touch dist/vendor/v tools/tool tools/env/pyvenv.cfg node_modules/x/dist/x ~/.cache/x vendor/v .pnp.cjs src/_version.py`,
    );
    const list = "ls -d dist tools/tool 2>/dev/null || :";
    const unread = await on({ "test/a.js": "new", "test/b.js": "new", "src/c.css": "new", "README.md": "new" }, list);
    expect([unread.lines, unread.stderr]).toEqual([["dist", "tools/tool"], ""]);

    const kept = "cat tools/env/pyvenv.cfg node_modules/x/dist/x ~/.cache/x vendor/v .pnp.cjs src/_version.py";
    const edited = await on({ "src/a.js": "head" }, `${list}; ${kept}`);
    expect(edited.stdout).toBe("");
    expect(edited.stderr).toMatch(/^Removed dist, tools\/tool: .* from src\/a\.js.*environment\.build/);
    expect((await on({ "src/b.js": null }, list)).stdout).toBe("");
    expect((await on({ "src/new/c.js": "new" }, list)).stdout).toBe("");

    const build = { command: "mkdir -p dist; cat src/*.js > dist/all.js", seconds: 60 };
    const rebuilt = await on({ "src/a.js": "head", "dist/own": "own" }, "cat dist/*", { build });
    expect(rebuilt.stdout).toBe("headbown");
  });

  test("an output in a tracked vendor folder is removed, and Yarn's files beside tracked ones are not", async () => {
    const left = "vendor/lib/dist/a.js src/vendor/gen.js .yarn/cache/linux.zip .yarn/unplugged/x vendor/bundle/gem";
    const on = await setUp(
      { "vendor/lib/a.js": "base", "src/vendor/b.js": "b", ".yarn/releases/yarn.cjs": "", ".yarn/cache/all.zip": "" },
      `mkdir -p vendor/lib/dist vendor/bundle .yarn/unplugged; cat vendor/lib/a.js | tee ${left}`,
    );
    const { lines } = await on({ "vendor/lib/a.js": "head" }, `ls -U ${left} 2>/dev/null || :`);
    expect(lines).toEqual(left.split(" ").slice(2));
  });

  test("a command that fails for want of a removed output is shown with the reason", async () => {
    const environments = await openEnvironments(jail);
    try {
      const base = { ".assay.yaml": "environment:\n  setup: cp -r src dist\n", "src/a.js": "base" };
      const change = await environments.setUp(made.withChange(base, { "src/a.js": "head" }));
      expect(await change.run("cat dist/a.js", { expect: "Removed" })).toMatchObject({
        code: 1,
        hasExpected: false,
        output: expect.stringMatching(/^Removed dist: .*environment\.build.*\ncat: dist/),
      });
    } finally {
      await environments.close();
    }
  });

  test("a package that npm copied follows edits, new files, deletions and the build", async () => {
    const on = await setUp(
      {
        "package.json": manifest("app", { dependencies: { "@acme/prices": "file:lib" } }),
        "lib/package.json": manifest("@acme/prices"),
        "lib/index.js": "console.log('base')",
        "lib/old/gone.js": "gone",
        "lib/empty.js": "",
      },
      "mkdir lib/dist; cp lib/index.js lib/dist/built.js; npm install --offline --install-links --no-package-lock",
      ["node"],
    );
    const change = {
      "lib/index.js": "console.log('head')",
      "lib/empty.js": "console.log('filled')",
      "lib/new/deep.js": "console.log('new')",
      "lib/old": null,
    };
    const build = { command: "mkdir lib/dist; cp lib/index.js lib/dist/built.js", seconds: 60 };
    const script = `node -e 'for (const name of ["", "/empty", "/new/deep", "/dist/built"]) require("@acme/prices" + name)'
      test ! -L node_modules/@acme/prices; test ! -e node_modules/@acme/prices/old`;
    expect((await on(change, script, { build })).lines).toEqual(["head", "filled", "new", "head"]);
  });

  test("hard links, archives and copies in the home folder follow too", async () => {
    const archive = zipSync({
      "node_modules/z/package.json": strToU8(manifest("z")),
      "node_modules/z/z.js": strToU8("base z\n"),
    });
    const on = await setUp(
      {
        "linked/l.js": "base l\n",
        "tool/t.sh": "base t\n",
        "z/package.json": manifest("z"),
        "z/z.js": "base z\n",
        "z.zip": archive,
      },
      `mkdir -p node_modules/l .yarn/cache; ln linked/l.js node_modules/l; cp -r tool ~/renamed
       cat z/*; cp z.zip .yarn/cache/z-file-0123456789-abcdef.zip`,
    );
    const change = { "linked/l.js": "head l\n", "tool/t.sh": "head t\n", "z/z.js": "head z\n" };
    const { lines } = await on(change, "cat node_modules/l/l.js ~/renamed/t.sh .yarn/cache/*.zip/node_modules/z/z.js");
    expect(lines).toEqual(["head l", "head t", "head z"]);
  });

  test("a third party that shares some files is left alone", async () => {
    const shared = { "src/__init__.py": "", "src/LICENSE": "MIT", "src/.editorconfig": "root = true" };
    const vendored = {
      "src/six.py": "six",
      "src/index.js": "export {}",
      "src/macros.rs": "macros",
      "src/lib.rs": "own",
    };
    const on = await setUp(
      { "package.json": manifest("app"), ...shared, ...vendored },
      `mkdir -p node_modules/other/src ~/site-packages/six-1.dist-info ~/plain/src ~/crate/src
       cp src/{__init__.py,LICENSE,.editorconfig} ~/plain/src
       cp src/index.js node_modules/other/src; echo '${manifest("other")}' > node_modules/other/package.json
       cp src/six.py ~/site-packages; echo six.py,, > ~/site-packages/six-1.dist-info/RECORD
       cp src/macros.rs ~/crate/src; cat src/lib.rs; echo other > ~/crate/src/lib.rs`,
    );
    const change = Object.fromEntries(
      [...Object.keys({ ...shared, ...vendored }), "src/new.py"].map((path) => [path, "head"]),
    );
    const { stdout } = await on(change, "grep -rlx head node_modules ~ || :; cat ~/site-packages/six.py");
    expect(stdout).toBe("six");
  });

  test("a commit cannot steer its files out of a copy", async () => {
    const on = await setUp(
      { "tool.sh": "tool", "lib/a.js": "base" },
      "cp tool.sh ~; mkdir -p vendor/lib ~/elsewhere; cp lib/a.js vendor/lib",
    );
    const change = {
      ".bashrc": "head",
      ".config/git/config": "head",
      "lib/a.js": "head",
      vendor: { link: "/home/reviewer/elsewhere" },
    };
    expect((await on(change, "grep -rlx head ~ || :; git status --short")).stdout).toBe("");
  });

  test("what was built and installed elsewhere is removed, and what was downloaded is not", async () => {
    const pom = "<project><parent><artifactId>parent</artifactId></parent><artifactId>core</artifactId></project>";
    const on = await setUp(
      { "pom.xml": pom, "Core.java": "base" },
      `m2=~/.m2/repository; mkdir -p $m2/{core,parent,junit}/1 ~/bin target
       cat pom.xml Core.java | tee $m2/core/1/core-1.jar $m2/core/1/core-1.pom target/program
       touch $m2/{core,parent}/maven-metadata-local.xml $m2/parent/1/parent-1.jar; cp target/program ~/bin
       echo junit > $m2/junit/1/junit-1.jar; sleep 0.05; cp $m2/junit/1/junit-1.jar target`,
    );
    const list = "ls ~/bin/* ~/.m2/repository/*/1/* 2>/dev/null | sed 's,.*/,,'";
    expect((await on({ other: "" }, list)).lines).toEqual([
      "core-1.jar",
      "core-1.pom",
      "junit-1.jar",
      "parent-1.jar",
      "program",
    ]);
    expect((await on({ "Core.java": "head" }, list)).lines).toEqual(["core-1.pom", "junit-1.jar", "parent-1.jar"]);
  });

  test("Cargo keeps its state, and rebuilds a file that changed however old it looks", async () => {
    const crate = (name) => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n`;
    const main = (word) => `fn main() { println!("${word}"); }`;
    const on = await setUp(
      { "Cargo.toml": crate("app"), "src/main.rs": main("base") },
      "cargo build --offline --quiet",
      ["rust"],
    );
    const script = "test ! -e target/debug/app; test -d target/debug/.fingerprint; cargo run --offline --quiet";
    expect((await on({ "src/main.rs": main("head") }, script)).lines).toEqual(["head"]);
  });
});
