import { execFileSync } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "@jest/globals";
import { DEFAULT_JAIL_LIMITS, type Jail } from "../../infra/jail/jail.ts";
import { readIfPresent } from "../../infra/system/files.ts";

const MIB = 1024 * 1024;

function git(cwd, ...args) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"];
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };
  return execFileSync("git", [...identity, ...args], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

/** Runs one command, and adds what it printed and where its clone was to the result. */
export async function runJailed(jail: Jail, command, { limits = {}, onText = (_text) => {}, ...overrides } = {}) {
  const printed = { stdout: "", stderr: "" };
  let clone = "";
  const result = await jail.run({
    command,
    job: "review",
    prompt: "Review this.",
    env: {},
    limits: { ...DEFAULT_JAIL_LIMITS, seconds: 60, ...limits },
    signal: new AbortController().signal,
    onModelConnection: (connection) => connection.destroy(),
    onOutput(stream, text) {
      printed[stream] += text;
      onText(text);
    },
    ...overrides,
    async checkout(folder) {
      clone = folder;
      await overrides.checkout?.(folder);
    },
  });
  return { ...result, printed, clone };
}

/** A command that idles under a name of its own, and a way to find it among the host's processes. */
export function sleeper() {
  const seconds = `100.${Math.floor(Math.random() * 1e9)}`;
  const isIt = (pid) => readIfPresent(`/proc/${pid}/cmdline`) === `sleep\0${seconds}\0`;
  return {
    // Without -a, grep ends a line at each NUL, and would match while the process is still setsid.
    start: `setsid sleep ${seconds} & until grep -aqs ^sleep /proc/$!/cmdline; do :; done`,
    isRunning: () => fs.readdirSync("/proc").some(isIt),
  };
}

/** What every kind of jail must do. */
export function describeJail(open: () => Promise<Jail>) {
  describe("The reviewer is jailed", () => {
    const scratch = fs.mkdtempSync(join(tmpdir(), "jail-test-"));
    const origin = join(scratch, "origin");
    let jail: Jail;
    let head: string;
    const checkout = async (folder) => {
      git(scratch, "clone", "-q", origin, folder);
      git(folder, "remote", "remove", "origin");
    };
    const run = (command, options = {}) => runJailed(jail, command, options);
    const stdoutOf = async (command, options = {}) => (await run(command, options)).printed.stdout;

    beforeAll(async () => {
      // Open to all, so that only the jail keeps the command out.
      fs.chmodSync(scratch, 0o755);
      git(scratch, "init", "-q", origin);
      for (const name of ["kept", "changed", "deleted", "script"]) fs.writeFileSync(join(origin, name), `${name}\n`);
      fs.writeFileSync(join(origin, ".gitignore"), "*.log\n");
      git(origin, "add", ".");
      git(origin, "commit", "-qm", "First");
      head = git(origin, "rev-parse", "HEAD");
      process.env.JAIL_TEST_API_KEY = "made-up-host-secret";
      jail = await open();
    });
    afterAll(() => {
      delete process.env.JAIL_TEST_API_KEY;
      fs.rmSync(scratch, { recursive: true });
    });

    test("a commit works, and a push fails", async () => {
      const result = await run(
        `git commit -qm Second --allow-empty && git log --format=%s
         git push || echo no remote; git push ${origin} HEAD:refs/heads/pushed || echo no path`,
        { checkout },
      );
      expect(result.stdout).toBe("Second\nFirst\nno remote\nno path\n");
      expect(git(origin, "branch", "--list", "pushed")).toBe("");
    });

    test("writing to a hard-linked object leaves the original alone", async () => {
      const result = await run("chmod -R u+w .git; for f in .git/objects/??/*; do echo x > $f; done", { checkout });
      expect(result.code).toBe(0);
      expect(git(origin, "show", "HEAD:kept")).toBe("kept");
      expect(fs.statSync(join(origin, ".git/objects", head.slice(0, 2), head.slice(2))).uid).toBe(process.getuid());
    });

    test("no key, variable or process of the host shows", async () => {
      const seen = await stdoutOf("env; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline");
      expect(seen).toContain("ANTHROPIC_API_KEY=assay-stand-in-key");
      expect(seen).not.toMatch(/made-up-host-secret|NODE_OPTIONS|jest/);
      expect(Number(await stdoutOf("set -- /proc/[0-9]*; echo $#"))).toBeLessThan(6);
    });

    test("the host's files do not show", async () => {
      const paths = `${origin} ${process.cwd()} /root /etc/shadow /etc/ssh /usr/etc /usr/local/etc /usr/src /var /sys`;
      const command = `for p in ${paths}; do ls -A $p 2> /dev/null || ! test -e $p || echo $p; done; ls /home; uname -n; id -un`;
      expect(await stdoutOf(command)).toBe("reviewer\nassay-jail\nreviewer\n");
    });

    test("only the clone, the home and the temporary folders are writable", async () => {
      const folders = "/ /etc /usr/bin /dev /opt/assay /run/assay . $HOME /tmp /dev/shm";
      const command = `for f in ${folders}; do test -w $f && echo $f; done`;
      expect(await stdoutOf(command)).toBe(".\n/home/reviewer\n/tmp\n/dev/shm\n");
    });

    test("it has no privileges and cannot gain any", async () => {
      const seen = await stdoutOf("grep -E '^(CapEff|NoNewPrivs|Seccomp):' /proc/self/status");
      expect(seen).toBe("CapEff:\t0000000000000000\nNoNewPrivs:\t1\nSeccomp:\t2\n");
    });

    test("a listener on the host is out of reach", async () => {
      let connections = 0;
      const server = createServer((_request, response) => response.end()).on("connection", () => connections++);
      await once(server.listen(0, "127.0.0.1"), "listening");
      const result = await run(`curl -s http://127.0.0.1:${server.address().port}/`).finally(() => server.close());
      expect({ code: result.code, connections }).toEqual({ code: 7, connections: 0 });
    });

    test("each provider's address leads to the proxy", async () => {
      const proxy = createServer(async (request, response) => {
        let bytes = 0;
        for await (const chunk of request) bytes += chunk.length;
        response.end(`${request.url} ${bytes}\n`);
      });
      const seen = await stdoutOf(
        `head -c 3000000 /dev/zero | curl -s --data-binary @- $ANTHROPIC_BASE_URL/v1/messages
         curl -s $OPENAI_BASE_URL/responses $OPENROUTER_BASE_URL/chat/completions`,
        { onModelConnection: (connection) => proxy.emit("connection", connection) },
      );
      expect(seen).toBe("/anthropic/v1/messages 3000000\n/openai/v1/responses 0\n/openrouter/v1/chat/completions 0\n");
    });

    test("the usual tools work", async () => {
      const result = await run("node -v | awk '{ print $1 }' > /dev/stdout; echo $EXTRA > /dev/stderr; exit 3", {
        env: { EXTRA: "given" },
      });
      expect(result).toMatchObject({ code: 3, printed: { stdout: `${process.version}\n`, stderr: "given\n" } });
    });

    test("the prompt arrives in four ways, as text", async () => {
      const prompt = "é $(false) `x` '\"\n";
      const command = `cat - $ASSAY_PROMPT_FILE; printf %s "$ASSAY_TASK_PROMPT" "$DIFFINERY_TASK_PROMPT" $ASSAY_JOB`;
      expect(await stdoutOf(command, { prompt, job: "audit" })).toBe(`${prompt.repeat(4)}audit`);
    });

    test.each([
      ["that just fits", "x".repeat(131_049), "131049\n131049\n"],
      ["one byte too long", "é".repeat(65_525), "131050\n0\n"],
      ["with a NUL", "a\0b", "3\n0\n"],
    ])("a prompt %s is whole in its file", async (_name, prompt, sizes) => {
      const command = 'wc -c < $ASSAY_PROMPT_FILE; printf %s "$DIFFINERY_TASK_PROMPT" | wc -c';
      expect(await stdoutOf(command, { prompt })).toBe(sizes);
    });

    test("a plain command has no prompt", async () => {
      const command = "ls /run/assay; cat; env | grep -E 'PROMPT|ASSAY_JOB|_KEY|_URL'";
      const plain = { job: undefined, prompt: undefined, onModelConnection: undefined };
      expect(await stdoutOf(command, plain)).toBe("job.json\n");
    });

    test("a command's files are added to the clone, and replace none of its own", async () => {
      const files = { "proofs/é.txt": "added\n" };
      expect(await stdoutOf("cat kept proofs/é.txt", { checkout, files })).toBe("kept\nadded\n");
      expect(await run("echo ran", { checkout, files: { kept: "replaced" } })).toMatchObject({
        code: 1,
        printed: { stdout: "", stderr: expect.stringContaining("already exists") },
      });
    });

    test("long output arrives whole, with no character split", async () => {
      const result = await run("yes €😀 | head -n 300000");
      expect(result.stdout === "€😀\n".repeat(300_000)).toBe(true);
      expect(result.printed.stdout === result.stdout).toBe(true);
    });

    test("output waits for a host that reads slowly", async () => {
      const onOutput = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 30);
      const result = await run("seq 200000", { onOutput });
      expect([result.code, result.stdout.endsWith("\n199999\n200000\n")]).toEqual([0, true]);
    });

    test.each([
      ["no-such-program", 127],
      ["kill -TERM $$", 143],
      ["kill -KILL $PPID; sleep 30", 137],
    ])("`%s` is the command's failure, not the jail's", async (command, code) => {
      expect(await run(command)).toMatchObject({ end: "exited", code });
    });

    test("a fix leaves as a patch of the working tree, committed or not", async () => {
      const { patch } = await run(
        `echo more >> changed; git commit -qam Second; rm deleted; chmod +x script; touch .git/index.lock
         printf 'a\\0\\377' > 'new é.bin'; echo noise > ignored.log`,
        { checkout, patchAgainst: head },
      );
      const copy = join(scratch, "patched");
      git(scratch, "clone", "-q", origin, copy);
      execFileSync("git", ["apply", "--index"], { cwd: copy, input: patch });
      const status = git(copy, "-c", "core.quotePath=false", "diff", "--cached", "--name-status");
      expect(status).toBe("M\tchanged\nD\tdeleted\nA\tnew é.bin\nM\tscript");
      expect(fs.readFileSync(join(copy, "new é.bin"))).toEqual(Buffer.from([97, 0, 255]));
    });

    test.each([
      ["true", { code: 0, patch: Buffer.alloc(0) }],
      ["echo x > new; exit 1", { code: 1, patch: null }],
      ["rm -rf .git", { code: 1, patch: null, printed: { stderr: expect.stringContaining("into a patch") } }],
      ["seq 5000 > new", { end: "stopped", reason: "output" }],
    ])("the fix `%s` yields no change", async (command, expected) => {
      expect(await run(command, { checkout, patchAgainst: head, limits: { patchBytes: 1000 } })).toMatchObject(
        expected,
      );
    });

    const fill = (path) => `head -c 3000000 /dev/urandom > ${path}`;
    test.each([
      ["time", "true", { seconds: 0.5 }],
      ["memory", `node -e 'const b = Buffer.alloc(3e8, 1); setTimeout(() => b, 3e4)'`, { memoryBytes: 200 * MIB }],
      ["processes", "for i in $(seq 100); do (sleep 30 &); done", { processes: 40 }],
      ["output", "seq 9000; seq 9000 >&2", { outputBytes: 60_000 }],
      ["disk", `${fill("a")}; ${fill("/tmp/b")}; ${fill("~/c")}`, { diskBytes: 8 * MIB }],
      ["disk", "head -c 30000000 /dev/urandom > big || exit", { diskBytes: 8 * MIB }],
      ["disk", `exec 3> a 4> b; rm a b; ${fill("/dev/fd/3")}; ${fill("/dev/fd/4")}`, { diskBytes: 4 * MIB }],
    ])("the cap on %s stops `%s`", async (reason, hog, limits) => {
      const result = await run(`${hog}; sleep 30`, { limits });
      expect(result).toMatchObject({ end: "stopped", reason });
      expect(result.printed.stdout.length + result.printed.stderr.length).toBeLessThanOrEqual(60_000);
    });

    test("the clone's own size does not count against the disk cap", async () => {
      const result = await run("exit 5", {
        checkout: async (folder) => fs.writeFileSync(join(folder, "big"), Buffer.alloc(4 * MIB, 1)),
        limits: { diskBytes: MIB },
      });
      expect(result).toMatchObject({ end: "exited", code: 5 });
    });

    test("an abort ends every process", async () => {
      const controller = new AbortController();
      const child = sleeper();
      let wasRunning = false;
      const onText = () => {
        wasRunning = child.isRunning();
        controller.abort();
      };
      const result = await run(`${child.start}; echo up; sleep 30`, { signal: controller.signal, onText });
      expect(result).toMatchObject({ end: "stopped", reason: "aborted" });
      expect([wasRunning, child.isRunning(), fs.existsSync(result.clone)]).toEqual([true, false, false]);
    });

    test("after an abort during the checkout, nothing runs", async () => {
      const controller = new AbortController();
      const result = await run("echo ran", { signal: controller.signal, checkout: async () => controller.abort() });
      expect(result).toMatchObject({ end: "stopped", reason: "aborted", printed: { stdout: "" } });
    });

    test("a failed checkout rejects, and its folder is removed", async () => {
      let clone = "";
      const failing = async (folder) => {
        clone = folder;
        throw new Error("no such commit");
      };
      await expect(run("true", { checkout: failing })).rejects.toThrow("no such commit");
      expect(fs.existsSync(clone)).toBe(false);
    });

    test("nothing is left behind, and the clean-up follows no link", async () => {
      const child = sleeper();
      const result = await run(
        `${child.start}; mkdir -p a/b; ln -s ${origin} a/b/link; ln -s ${origin} link; chmod 000 a/b a . ~; echo done`,
      );
      expect(result).toMatchObject({ end: "exited", code: 0, stdout: "done\n" });
      expect([child.isRunning(), fs.existsSync(result.clone)]).toEqual([false, false]);
      expect(git(origin, "status", "--porcelain")).toBe("");
    });
  });
}
