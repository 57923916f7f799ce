import { UserError } from "../../domain/errors.ts";
import { gitProxyVariables } from "../config/outbound-proxy.ts";
import { isOutOfSpace } from "../system/disk.ts";
import { GitError, git } from "./git.ts";

const PASSED_VARIABLES =
  /^(HOME|XDG_CONFIG_HOME|SSH_AUTH_SOCK|GIT_SSH.*|GIT_SSL_.*|SSL_CERT_.*|(HTTPS?|NO|ALL)_PROXY)$/i;
const TRANSFER_TIMEOUT_MS = 15 * 60_000;
const LISTING_TIMEOUT_MS = 30_000;

/** Git's messages for a remote that is down, overloaded or out of room, by each transport. */
const OUTAGE = new RegExp(
  [
    "did not answer in time|timed out|too slow",
    "could not resolve|unable to look up|(failed|unable|couldn't|could not) (to )?connect|connect to host",
    "connection (refused|reset|closed|died)|broken pipe|empty reply|(recv|send) failure|transfer closed|early EOF",
    "hung up unexpectedly|unexpected disconnect|non-properly terminated|SSL_ERROR_SYSCALL|unexpected eof|HTTP/2 stream",
    // With nothing before these words, or none at all, the remote hung up at once.
    "^(fatal: could not read from remote repository|$)",
    "(returned error:|HTTP|tunnel failed, response) (408|429|5\\d\\d)",
    "(temporarily|currently) unavailable|internal (server|API) (error|unreachable)|try again later",
    "remote: .*no space left|unpacker error|unable to create temporary object directory",
  ].join("|"),
  "i",
);
/** A refusal may end with a hang-up too. */
const REFUSAL = new RegExp(
  [
    "(returned error:|HTTP) 4(?!08|29)\\d\\d|not our ref|permission denied|authentication fail|host key|hook declined",
    // A push that is refused for these ends with the same "unpacker error" as on a full disk.
    "insufficient permission|exceeds maximum allowed size|fsck error",
  ].join("|"),
  "i",
);
/** For a folder, which is what an unmounted disk looks like. A server that says so is up, and has no such repository. */
const NO_REPOSITORY = /does not appear to be a git repository/;

/** Git runs in a process group of its own, where it would wait on a silent remote for good once this process is gone. */
const runningCommands = new Set<AbortController>();
process.once("exit", () => {
  for (const stop of runningCommands) stop.abort();
});

/** The remote could not be reached, or refused. */
export class RemoteError extends UserError {
  /** `isOutage` is false when the remote answered, and would answer the same again. */
  constructor(
    message: string,
    readonly isOutage = false,
  ) {
    super(message);
  }
}

export function isRemoteOutage(error: unknown): error is RemoteError {
  return error instanceof RemoteError && error.isOutage;
}

/** A git remote. A password in its address reaches git through the environment, never a command line or a message. */
export class Remote {
  /** The address without credentials. */
  readonly url: string;
  private readonly credentials: NodeJS.ProcessEnv = {};

  constructor(
    address: string,
    private readonly listingMs = LISTING_TIMEOUT_MS,
  ) {
    this.url = address;
    const parsed = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : null;
    if (!parsed || (parsed.username === "" && parsed.password === "")) return;
    const pair = Buffer.from(unescape(`${parsed.username}:${parsed.password}`), "latin1");
    parsed.username = "";
    parsed.password = "";
    this.url = parsed.href;
    this.credentials = {
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: `http.${parsed.origin}/.extraHeader`,
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${pair.toString("base64")}`,
    };
  }

  /** Each branch's tip, by name. */
  async branches(): Promise<Map<string, string>> {
    const listing = await this.run("/", ["ls-remote", "--heads"], []);
    const rows = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
    return new Map(rows.map(([, sha = "", name = ""]) => [name, sha]));
  }

  /** The branch that HEAD names. */
  async defaultBranch(): Promise<string | undefined> {
    return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(await this.run("/", ["ls-remote", "--symref"], ["HEAD"]))?.[1];
  }

  /** What a branch, a tag or HEAD points to. */
  async findTip(name: string): Promise<string | undefined> {
    const refs = name === "HEAD" ? [name] : [`refs/heads/${name}`, `refs/tags/${name}^{}`, `refs/tags/${name}`];
    const listing = await this.run("/", ["ls-remote"], refs);
    const tips = new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, sha, ref]) => [ref, sha]));
    return refs.map((ref) => tips.get(ref)).find(Boolean);
  }

  async fetchInto(repository: string, refspecs: string[]): Promise<void> {
    const args = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"];
    await this.transfer(repository, args, refspecs);
  }

  /** Never forced, so the remote refuses anything but a fast-forward. */
  async pushFrom(repository: string, sha: string, branch: string): Promise<void> {
    await this.transfer(repository, ["push", "--quiet"], [`${sha}:refs/heads/${branch}`]);
  }

  /** A large transfer is long and silent. So while one lasts the remote is asked for its HEAD, and must answer that. */
  private async transfer(cwd: string, args: string[], refspecs: string[]): Promise<void> {
    const stop = new AbortController();
    const probe = () => this.findTip("HEAD").catch((error) => isRemoteOutage(error) && stop.abort());
    const probes = setInterval(probe, this.listingMs / 2);
    try {
      await this.run(cwd, args, refspecs, TRANSFER_TIMEOUT_MS, stop);
    } finally {
      clearInterval(probes);
    }
  }

  private async run(
    cwd: string,
    args: string[],
    refspecs: string[],
    timeoutMs = this.listingMs,
    stop = new AbortController(),
  ): Promise<string> {
    // The operator's own SSH keys, credential helpers and proxies are how a remote is reached.
    const passed = Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name));
    const env = {
      ...Object.fromEntries(passed),
      ...gitProxyVariables(this.url),
      ...this.credentials,
      GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL,
      // Or else git would look above a damaged mirror for a repository.
      GIT_DIR: cwd === "/" ? undefined : cwd,
      GIT_CONFIG_NOSYSTEM: undefined,
      GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
      SSH_ASKPASS_REQUIRE: "never",
    };
    const deadline = setTimeout(() => stop.abort(), timeoutMs);
    runningCommands.add(stop);
    try {
      return await git([...args, "--", this.url, ...refspecs], { cwd, env, timeout: stop.signal });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      // It is our own disk that is full.
      if (isOutOfSpace(error) && args[0] === "fetch" && !/remote: /.test(error.stderr)) throw error;
      throw new RemoteError(`git ${args[0]} failed for ${this.url}: ${error.reason}`, this.isOutage(error));
    } finally {
      clearTimeout(deadline);
      runningCommands.delete(stop);
    }
  }

  private isOutage({ stderr }: GitError): boolean {
    const isFolder = /^(\/|file:)/.test(this.url);
    return (isFolder && NO_REPOSITORY.test(stderr)) || (OUTAGE.test(stderr) && !REFUSAL.test(stderr));
  }
}
