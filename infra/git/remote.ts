import { UserError } from "../../domain/errors.ts";
import { GitError, git } from "./git.ts";

const PASSED_VARIABLES =
  /^(HOME|XDG_CONFIG_HOME|SSH_AUTH_SOCK|GIT_SSH.*|GIT_SSL_.*|SSL_CERT_.*|(HTTPS?|NO|ALL)_PROXY)$/i;
const TRANSFER_TIMEOUT_MS = 15 * 60_000;
const LISTING_TIMEOUT_MS = 30_000;

/** The remote could not be reached or refused. It may pass, so it is worth a retry. */
export class RemoteError extends UserError {}

/** A git remote. A password in its address reaches git through the environment, never a command line or a message. */
export class Remote {
  /** The address without credentials. */
  readonly url: string;
  private readonly credentials: NodeJS.ProcessEnv = {};

  constructor(address: string) {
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
    const listing = await this.run("/", ["ls-remote", "--heads"], [], LISTING_TIMEOUT_MS);
    const rows = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
    return new Map(rows.map(([, sha = "", name = ""]) => [name, sha]));
  }

  /** What a branch, a tag or HEAD points to. */
  async findTip(name: string): Promise<string | undefined> {
    const refs = name === "HEAD" ? [name] : [`refs/heads/${name}`, `refs/tags/${name}^{}`, `refs/tags/${name}`];
    const listing = await this.run("/", ["ls-remote"], refs, LISTING_TIMEOUT_MS);
    const tips = new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, sha, ref]) => [ref, sha]));
    return refs.map((ref) => tips.get(ref)).find(Boolean);
  }

  async fetchInto(repository: string, refspecs: string[]): Promise<void> {
    await this.run(
      repository,
      ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow"],
      refspecs,
    );
  }

  /** Never forced, so the remote refuses anything but a fast-forward. */
  async pushFrom(repository: string, sha: string, branch: string): Promise<void> {
    await this.run(repository, ["push", "--quiet"], [`${sha}:refs/heads/${branch}`]);
  }

  private async run(cwd: string, args: string[], refspecs: string[], timeoutMs = TRANSFER_TIMEOUT_MS): Promise<string> {
    // The operator's own SSH keys, credential helpers and proxies are how a remote is reached.
    const passed = Object.entries(process.env).filter(([name]) => PASSED_VARIABLES.test(name));
    const env = {
      ...Object.fromEntries(passed),
      ...this.credentials,
      GIT_CONFIG_GLOBAL: process.env.GIT_CONFIG_GLOBAL,
      GIT_CONFIG_NOSYSTEM: undefined,
      GIT_ALLOW_PROTOCOL: "file:git:http:https:ssh",
      SSH_ASKPASS_REQUIRE: "never",
    };
    try {
      return await git([...args, "--", this.url, ...refspecs], { cwd, env, timeoutMs });
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new RemoteError(`git ${args[0]} failed for ${this.url}: ${error.reason}`);
    }
  }
}
