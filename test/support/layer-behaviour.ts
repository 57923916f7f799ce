import * as fs from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { pack } from "tar-stream";
import { checkout } from "../../infra/git/checkout.ts";
import { cloneLayers } from "../../infra/git/clone-layers.ts";
import { mirrorOf } from "../../infra/git/mirror.ts";
import { Remote } from "../../infra/git/remote.ts";
import type { Jail } from "../../infra/jail/jail.ts";
import { runJailed } from "./jail-behaviour.ts";
import { repositories } from "./repository.ts";

const MIB = 1024 * 1024;

const INSTALL = `set -e
  mkdir -p node_modules/{.bin,left-pad,empty} src/node_modules ~/go/pkg
  printf '#!/bin/sh\\necho padded\\n' > node_modules/left-pad/cli; chmod 4755 node_modules/left-pad/cli
  touch -d '2001-02-03 04:05:06.789 UTC' node_modules/left-pad/cli
  ln -s ../left-pad/cli node_modules/.bin/pad; ln -s /etc/passwd node_modules/outside; mkfifo node_modules/pipe
  echo inner > src/node_modules/inner; echo odd > node_modules/$'\\xff\\n'
  mkdir -p ./$'-odd [name]*\\n'/node_modules; for folder in ./-odd*; do echo odd > "$folder/node_modules/a"; done
  echo module > ~/go/pkg/module; chmod -R a-w ~/go
  echo edited > src/index; touch .git/planted /tmp/planted`;

/** A repository with a branch `main` and a change, and ways to run commands and set-ups on either. */
export function layerProject(getJail: () => Jail, repos, { base = {}, change = {}, cachesCheckout = false } = {}) {
  const origin = repos.withChange({ "src/index": "base\n", ...base }, { "src/index": "head\n", ...change });
  const mirror = mirrorOf(repos.folder(), "shop");
  const [main, head] = origin.git("rev-parse", "main", "feature").split("\n");
  async function run(command, { on = head, layer = undefined, variables = {}, path = [], ...options } = {}) {
    await mirror.ensureCommits([head, main], async () => new Remote(origin.folder));
    return runJailed(getJail(), command, {
      checkout: (folder) => checkout(mirror, folder, on, { base: main }),
      layers: cachesCheckout ? cloneLayers(mirror, on, { base: main }, { large: 1 }) : undefined,
      environment: { toolchains: [], layer, variables, path },
      onModelConnection: undefined,
      ...options,
    });
  }
  async function setUp(command, options = {}) {
    const layer = repos.folder();
    expect(await run(command, { on: main, keepLayerIn: layer, ...options })).toMatchObject({ code: 0 });
    return layer;
  }
  return { head, run, setUp };
}

function replaceArchive(layer, entries) {
  const archive = pack();
  for (const [header, text] of entries) archive.entry(header, text);
  archive.finalize();
  return buffer(archive).then((bytes) => fs.writeFileSync(join(layer, "repo.tar"), bytes));
}

const filesOf = (patch) => patch.toString().match(/(?<=^diff --git a\/)\S+/gm);

/** What every kind of jail must do with a layer. */
export function describeLayers(title: string, open: () => Promise<Jail>, { cachesCheckout = false } = {}) {
  describe(`A layer, ${title}`, () => {
    const repos = repositories();
    let jail: Jail;
    let shop: ReturnType<typeof layerProject>;
    let layer: string;
    const project = (files = {}) => layerProject(() => jail, repos, { ...files, cachesCheckout });
    function copyOfLayer() {
      const copy = repos.folder();
      fs.cpSync(layer, copy, { recursive: true });
      return copy;
    }

    beforeAll(async () => {
      jail = await open();
      shop = project({ base: { ".gitignore": "!node_modules/allowed\n" } });
      layer = await shop.setUp(INSTALL);
    });
    afterAll(() => repos.remove());

    test("shows what the set-up added, with its links, modes and times, and git does not list it", async () => {
      const { printed } = await shop.run(
        `pad; TZ=UTC stat -c '%a %y' node_modules/left-pad/cli; readlink node_modules/outside; ls -d node_modules/empty
         cat src/node_modules/inner ~/go/pkg/module node_modules/$'\\xff\\n' ./-odd*/node_modules/a src/index; echo $GREETING
         ls .git/planted /tmp/planted node_modules/pipe 2>/dev/null; git status --porcelain`,
        { layer, path: ["/repo/node_modules/.bin"], variables: { GREETING: "hello" } },
      );
      expect(printed.stdout.split("\n")).toEqual([
        ...["padded", "755 2001-02-03 04:05:06.789000000 +0000", "/etc/passwd", "node_modules/empty"],
        ...["inner", "module", "odd", "odd", "head", "hello", ""],
      ]);
      expect(fs.readdirSync(layer).sort()).toEqual(["home.tar", "record.json", "repo.tar"]);
    });

    test("one jail's writes reach neither the next nor one beside it", async () => {
      const look = "node_modules/.bin/pad; cat ~/go/pkg/module; ls node_modules/new 2>/dev/null";
      const vandal = `echo 'echo spoiled' >> node_modules/left-pad/cli; touch node_modules/new; rm -r ~/go/pkg; ${look}`;
      const [spoiled, beside] = await Promise.all([shop.run(vandal, { layer }), shop.run(look, { layer })]);
      expect(spoiled.stdout).toBe("padded\nspoiled\nnode_modules/new\n");
      expect([beside.stdout, (await shop.run(look, { layer })).stdout]).toEqual(Array(2).fill("padded\nmodule\n"));
    });

    test("the commit's files win, whatever their kind, and its links lead the layer nowhere", async () => {
      const under = (files) =>
        Object.fromEntries(Object.entries(files).map(([name, to]) => [`node_modules/${name}`, to]));
      const files = {
        same: "head\n",
        file: "head\n",
        "folder/a": "head\n",
        "real/a": "head\n",
        link: { link: "/tmp" },
      };
      const { run, setUp } = project({ change: under(files) });
      const layer = await setUp(`mkdir -p node_modules/{file,link}; cd node_modules; ln -s /tmp real
        for name in same file/a folder link/leaked other; do echo layer > $name; done`);
      const { stdout } = await run(
        "cd node_modules; cat same file folder/a real/a other; readlink link real; ls /tmp; git status --porcelain",
        { layer },
      );
      expect(stdout).toBe("head\nhead\nhead\nhead\nlayer\n/tmp\n");
    });

    test("a change can stop tracking what its own set-up installs", async () => {
      const [base, change] = [{ "node_modules/a/b": "base\n" }, { "node_modules/a/b": null }];
      const { head, run, setUp } = project({ base, change });
      const layer = await setUp("mkdir -p node_modules/a; echo layer > node_modules/a/b", { on: head });
      expect((await run("cat node_modules/a/b; git status --porcelain", { layer })).stdout).toBe("layer\n");
    });

    test("nothing of it, of the build or of `leaveOutOfPatch` enters a patch", async () => {
      const { patch } = await shop.run(
        `rm .git/info/exclude; mkdir proofs
         for name in node_modules/{new,allowed,left-pad/cli} src/{index,new,node_modules/new} out/more proofs/é proof.js; do
           echo fixed >> $name
         done; git add --force --all`,
        {
          layer,
          build: { command: "mkdir out && touch out/built", seconds: 30 },
          leaveOutOfPatch: ["proofs/", "./proof.js", "src/index"],
          patchAgainst: shop.head,
        },
      );
      expect(filesOf(patch)).toEqual(["src/index", "src/new"]);
    });

    test("it cannot replace or configure Assay's programs", async () => {
      const hostile = await shop.setUp(`mkdir -p node_modules/.bin
        for name in node git tar mkfifo; do printf '#!/bin/sh\\nexit 7\\n' > node_modules/.bin/$name; done
        chmod +x node_modules/.bin/*; echo '*' > src/.gitignore; echo '* -diff' > .gitattributes; echo broken[ > ~/.gitconfig`);
      const { patch, stdout } = await shop.run("git; echo $?; echo fixed > src/new", {
        layer: hostile,
        path: ["/repo/node_modules/.bin"],
        variables: { NODE_OPTIONS: "--require /missing" },
        patchAgainst: shop.head,
      });
      expect([stdout, patch.toString()]).toEqual(["7\n", expect.stringMatching(/b\/src\/new\n.*\n\+fixed\n$/)]);
    });

    test("a forged archive plants nothing in .git and keeps no special file or mode", async () => {
      const forged = copyOfLayer();
      await replaceArchive(forged, [
        [{ name: "./.git/hooks/post-index-change", mode: 0o755 }, "#!/bin/sh\ntouch /tmp/ran\n"],
        [{ name: "node_modules/pipe", type: "fifo" }],
        [{ name: "node_modules/closed", type: "directory", mode: 0 }],
        [{ name: "node_modules/closed/setuid", mode: 0o6755 }, "x"],
      ]);
      const command =
        "ls .git/hooks/post-* /tmp/ran 2>/dev/null; ls node_modules; stat -c %a node_modules/closed/setuid";
      expect((await shop.run(command, { layer: forged })).stdout).toBe("closed\n755\n");
    });

    test("a forged archive that leads out of its folder fails the job before the command", async () => {
      const forged = copyOfLayer();
      await replaceArchive(forged, [[{ name: "../src/index" }, "forged"]]);
      const steps = [];
      const result = await shop.run("echo ran", { layer: forged, onStepDone: (step) => steps.push(step) });
      expect([result.code, result.stdout, steps]).toEqual([1, "", []]);
      expect(result.printed.stderr).toContain("The environment could not be unpacked");
    });

    test("it does not count against a later jail's disk", async () => {
      const large = await shop.setUp(
        `mkdir node_modules; head -c ${12 * MIB} /dev/urandom | tee ~/large > node_modules/large`,
      );
      // A command that fails always has its disk measured.
      const result = await shop.run("cat ~/large node_modules/large | wc -c; exit 3", {
        layer: large,
        limits: { diskBytes: 4 * MIB },
      });
      expect(result).toMatchObject({ code: 3, stdout: `${24 * MIB}\n` });
    });

    test.each([
      ["fails", "mkdir node_modules; exit 3", { code: 3 }],
      [
        "fills its disk",
        "mkdir node_modules; for n in {1..30}; do head -c 1M /dev/zero > node_modules/$n; done",
        { reason: "disk" },
      ],
      ["leaves sparse files", "mkdir node_modules; truncate -s 3M node_modules/{1..30}", { reason: "disk" }],
    ])("a set-up that %s leaves no layer, and no more than its limit", async (_name, command, ending) => {
      const keepLayerIn = repos.folder();
      expect(await shop.run(command, { keepLayerIn, limits: { diskBytes: 4 * MIB } })).toMatchObject(ending);
      const names = fs.readdirSync(keepLayerIn);
      expect(names).not.toContain("record.json");
      const sizes = names.map((name) => fs.statSync(join(keepLayerIn, name)).size);
      expect(sizes.reduce((total, size) => total + size, 0)).toBeLessThanOrEqual(4 * MIB);
    });
  });
}
