import appJwt from "universal-github-app-jwt";
import { z } from "zod";
import { ForgeError, isForgeError } from "../errors.ts";
import type { Credentials, HostedRepository } from "../types.ts";
import { type Addresses, addressesOf, Client, type TokenSource } from "./client.ts";
import { GRANT_PERMISSION } from "./errors.ts";
import type { Permissions, Repo } from "./repo.ts";
import { Id } from "./shapes.ts";

/** Longer than a git transfer may take. */
const MIN_TOKEN_LIFE_MS = 20 * 60_000;

interface Scope {
  permissions: Permissions;
  repository_ids?: bigint[];
  repositories?: string[];
}

const Identity = z.object({ id: Id, slug: z.string() }).transform((app) => ({ ...app, login: `${app.slug}[bot]` }));
type Identity = z.infer<typeof Identity>;

const Token = z.object({ token: z.string(), expires_at: z.string().transform(Date.parse) });

/** A GitHub App and its installation tokens, which never leave memory. */
export class App {
  readonly addresses: Addresses;
  /** Acts as the App itself, which reaches no repository's contents. */
  readonly client: Client;
  private readonly tokens = new Map<string, z.infer<typeof Token>>();
  private known: Identity | null = null;

  constructor(url: string, credentials: Credentials) {
    if ("token" in credentials) {
      const fix = "Connect a GitHub App with app_id and private_key: see docs/guides/connect-a-forge.md.";
      throw new ForgeError("credentials", `A token cannot write check runs on GitHub. ${fix}`);
    }
    this.addresses = addressesOf(url);
    this.client = new Client(this.addresses, { token: () => sign(credentials.appId, credentials.privateKey) });
  }

  async fetchIdentity(): Promise<Identity> {
    this.known = await this.client.get("GET /app", {}, Identity);
    return this.known;
  }

  async identity(): Promise<Identity> {
    return this.known ?? this.fetchIdentity();
  }

  tokenSource(installationId: string, scope: Scope): TokenSource {
    const key = JSON.stringify([installationId, scope.repository_ids?.join(), scope.repositories, scope.permissions]);
    return {
      forget: () => this.tokens.delete(key),
      token: async () => {
        const cached = this.tokens.get(key);
        if (cached && cached.expires_at - Date.now() > MIN_TOKEN_LIFE_MS) return cached.token;
        const minted = await this.mint(installationId, scope);
        this.tokens.set(key, minted);
        return minted.token;
      },
    };
  }

  private async mint(installationId: string, scope: Scope) {
    const route = "POST /app/installations/{installation_id}/access_tokens";
    try {
      return await this.client.get(route, { installation_id: installationId, ...scope }, Token);
    } catch (error) {
      // Callers read "not-found" and "rejected" as answers about the thing that they asked for.
      if (!isForgeError(error, "not-found", "rejected")) throw error;
      const wanted = Object.entries(scope.permissions).map(([name, level]) => `${name}: ${level}`);
      throw new ForgeError("permission", `GitHub gave no token with ${wanted.join(", ")}. ${GRANT_PERMISSION}`);
    }
  }
}

/** A repository that the App is installed on. */
export class InstalledRepo implements Repo {
  constructor(
    readonly app: App,
    readonly repository: HostedRepository,
  ) {}

  tokenSource(permissions: Permissions): TokenSource {
    const { installationId, forgeId } = this.repository;
    if (installationId === null) throw new ForgeError("permission", GRANT_PERMISSION);
    return this.app.tokenSource(installationId, { repository_ids: [BigInt(forgeId)], permissions });
  }

  /** A client whose token reaches this repository alone, with these permissions alone. */
  client(permissions: Permissions): Client {
    const { owner, name } = this.repository;
    return new Client(this.app.addresses, this.tokenSource(permissions), { owner, repo: name });
  }

  async login(): Promise<string> {
    return (await this.app.identity()).login;
  }
}

async function sign(appId: string, privateKey: string): Promise<string> {
  try {
    return (await appJwt({ id: /^\d+$/.test(appId) ? Number(appId) : appId, privateKey })).token;
  } catch {
    const fix = "Give the whole .pem file from the App's settings, with its BEGIN and END lines.";
    throw new ForgeError("credentials", `The GitHub App's private key is not an RSA key in PEM form. ${fix}`);
  }
}
