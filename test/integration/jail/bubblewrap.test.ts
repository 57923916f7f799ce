import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { afterAll, describe, expect, test } from "@jest/globals";
import { build } from "esbuild";
import { UserError } from "../../../domain/errors.ts";
import { openBubblewrapJail } from "../../../infra/jail/bubblewrap/bubblewrap-jail.ts";
import { readHostSettings } from "../../../infra/jail/bubblewrap/host-settings.ts";
import { openJail } from "../../../infra/jail/open-jail.ts";
import { packageRoot } from "../../../infra/system/files.ts";
import { describeJail, runJailed, sleeper } from "../../support/jail-behaviour.ts";

const open = (env = {}) =>
  openJail(() => {}, { ASSAY_JAIL: "bubblewrap", DOCKER_HOST: process.env.DOCKER_HOST, ...env });

describeJail(() => open(process.env));

describe("The bubblewrap jail", () => {
  const made = [];
  function folder(mode, files = {}) {
    const path = fs.mkdtempSync("/tmp/jail-test-");
    made.push(path);
    fs.chmodSync(path, mode);
    for (const [name, text] of Object.entries(files)) {
      fs.mkdirSync(dirname(join(path, name)), { recursive: true });
      fs.writeFileSync(join(path, name), text, { mode });
    }
    return path;
  }
  afterAll(() => {
    for (const path of made) fs.rmSync(path, { recursive: true });
  });

  test.each([
    [{ ASSAY_JAIL: "docker" }, "no-docker.sock"],
    [{ ASSAY_JAIL: "none" }, "Set it to auto, bubblewrap or docker"],
    [{ ASSAY_JAIL_MOUNTS: "/no/such/path" }, '"/no/such/path", which is missing'],
    [{ ASSAY_JAIL_MOUNTS: "tools" }, "relative path"],
    [{ ASSAY_JAIL_MOUNTS: "/" }, "would cover the jail's own"],
    [{ ASSAY_JAIL_MOUNTS: "/var", TMPDIR: "/var/tmp" }, "other jails' clones"],
  ])("refuses %j", async (env, message) => {
    await expect(open(env)).rejects.toBeInstanceOf(UserError);
    await expect(open(env)).rejects.toThrow(message);
  });

  test("a clone that a jail could only read goes unchanged to one later job with its key", async () => {
    const TMPDIR = folder(0o755);
    const jail = await open({ TMPDIR });
    let clones = 0;
    const checkout = (clone) => fs.writeFileSync(join(clone, "number"), String(++clones));
    const run = async (cloneKey, onlyReadsClone = false) => {
      const command = "cat number; chmod 600 number && echo ' writable' | tee -a number";
      return (await runJailed(jail, command, { checkout, cloneKey, onlyReadsClone })).printed.stdout;
    };
    const outputs = [await run("a", true), await run("b"), await run("a"), await run("a")];
    expect(outputs).toEqual(["1", "2 writable\n", "1 writable\n", "3 writable\n"]);
    expect(fs.readdirSync(TMPDIR)).toEqual([]);
  });

  test("says why bubblewrap cannot start", async () => {
    const tools = folder(0o755, { bwrap: "#!/bin/sh\necho 'bwrap: No permissions to create namespace' >&2; exit 1" });
    const opening = openBubblewrapJail(join(tools, "bwrap"), readHostSettings({}));
    await expect(opening).rejects.toThrow(/cannot start \(bwrap: No permissions.*user namespaces/i);
  });

  test("rejects when bubblewrap fails later, with the status that a command could have", async () => {
    const bwrap = join(folder(0o755, { bwrap: "#!/bin/sh\nexit 0" }), "bwrap");
    const jail = await openBubblewrapJail(bwrap, readHostSettings({}));
    fs.writeFileSync(bwrap, "#!/bin/sh\necho 'bwrap: out of mounts' >&2; exit 1");
    await expect(runJailed(jail, "true")).rejects.toThrow("The jail did not start: bwrap: out of mounts");
  });

  test.each([
    ["an open", 0o755],
    ["a private", 0o700],
  ])("shows %s mount read-only, without Assay's home", async (_name, mode) => {
    const tools = folder(mode, { "bin/tool": "#!/bin/sh\necho ran", "home/master.key": "secret" });
    const file = join(folder(mode, { note: "noted\n" }), "note");
    const jail = await open({ ASSAY_JAIL_MOUNTS: `${tools}:${file}:`, ASSAY_HOME: join(tools, "home") });
    const result = await runJailed(jail, `cd ${tools}; bin/tool; cat ${file}; ls -A home; touch new || echo read-only`);
    expect(result.stdout).toBe("ran\nnoted\nread-only\n");
  });

  test("follows a listed link, also one that lies in another mount", async () => {
    const [outer, elsewhere] = [folder(0o755), folder(0o755, { note: "noted\n" })];
    const links = [join(outer, "link"), join(folder(0o755), "link")];
    for (const link of links) fs.symlinkSync(elsewhere, link);
    const jail = await open({ ASSAY_JAIL_MOUNTS: [...links, outer].join(":") });
    expect((await runJailed(jail, `cat ${links[0]}/note ${links[1]}/note`)).stdout).toBe("noted\nnoted\n");
  });

  test.each(["755", "700"])("keeps its workspace private under a long TMPDIR of mode %s", async (mode) => {
    const TMPDIR = join(folder(mode), "long".repeat(40));
    fs.mkdirSync(TMPDIR);
    let othersMay: number | undefined;
    const result = await runJailed(await open({ TMPDIR }), "curl -s --http0.9 $OPENAI_BASE_URL", {
      onModelConnection: (connection) => connection.resume().end("reached"),
      checkout: async (clone) => {
        othersMay = fs.statSync(/.*assay-jail-[^/]+/.exec(clone)[0]).mode & 0o007;
      },
    });
    expect([result.stdout, othersMay, fs.readdirSync(TMPDIR)]).toEqual(["reached", 0, []]);
  });

  /** Runs a command's jail from another process, whose checkout lies in a private folder. */
  async function startOwner(command, TMPDIR, inherited = []) {
    const checkout = folder(0o700, {
      "package.json": "{}",
      ...Object.fromEntries(
        ["", ".code", ".cache"]
          .map((ending) => `dist/reviewer/entry.cjs${ending}`)
          .map((path) => [path, fs.readFileSync(join(packageRoot, path))]),
      ),
    });
    const contents = `
      import { openJail } from "./infra/jail/open-jail.ts";
      import { DEFAULT_JAIL_LIMITS } from "./infra/jail/jail.ts";
      await (await openJail(() => {}, { ASSAY_JAIL: "bubblewrap", TMPDIR: "${TMPDIR}" })).run({
        command: ${JSON.stringify(command)}, job: "review", prompt: "", env: {},
        limits: { ...DEFAULT_JAIL_LIMITS, seconds: 60 }, signal: new AbortController().signal,
        checkout: async () => {}, onOutput: (_stream, text) => process.stdout.write(text),
      });`;
    const outfile = join(checkout, "owner.mjs");
    await build({
      stdin: { contents, resolveDir: packageRoot },
      outfile,
      bundle: true,
      external: ["./docker/docker-jail.ts"],
      platform: "node",
      format: "esm",
    });
    return spawn(process.execPath, [outfile], { stdio: ["ignore", "pipe", "inherit", ...inherited] });
  }

  test("passes on no file that its owner inherited", async () => {
    const secret = fs.openSync(join(folder(0o755, { secret: "secret" }), "secret"));
    // Node closes low descriptors on its own, so this one is the 64th.
    const inherited = [...Array(60).fill("ignore"), secret];
    const owner = await startOwner("ls -l /proc/[0-9]*/fd 2>&1", "/tmp", inherited);
    fs.closeSync(secret);
    const listing = await text(owner.stdout);
    expect(listing).toContain("prompt.txt");
    expect(listing).not.toContain("secret");
  });

  test("dies with its owner, and only then is its workspace an orphan", async () => {
    const TMPDIR = folder(0o755);
    const child = sleeper();
    const owner = await startOwner(`${child.start}; echo up; wait`, TMPDIR);
    await once(owner.stdout, "readable");
    const jail = await open({ TMPDIR });

    await jail.removeOrphans();
    expect([child.isRunning(), fs.readdirSync(TMPDIR).length]).toEqual([true, 1]);
    owner.kill("SIGKILL");
    await once(owner, "exit");
    while (child.isRunning()) await new Promise((resolve) => setTimeout(resolve, 20));
    await jail.removeOrphans();
    expect(fs.readdirSync(TMPDIR)).toEqual([]);
  });
});
