import { createCipheriv, createDecipheriv, createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { UserError } from "../../domain/errors.ts";

const CIPHER = "aes-256-gcm";
const VERSION = "v1";

/** Encrypts what the database must not hold in the clear. `place` binds a secret to its row, so that it cannot be moved. */
export class Secrets {
  constructor(private readonly masterKey: Buffer) {}

  seal(secret: string, place: string): string {
    const nonce = randomBytes(12);
    const cipher = createCipheriv(CIPHER, this.masterKey, nonce).setAAD(Buffer.from(place));
    const body = Buffer.concat([cipher.update(secret), cipher.final()]);
    return [VERSION, ...[nonce, body, cipher.getAuthTag()].map((part) => part.toString("base64url"))].join(".");
  }

  /** The same for equal texts, and no help in guessing a password among them. */
  fingerprint(text: string): string {
    return createHmac("sha256", this.masterKey).update(`fingerprint/${text}`).digest("hex");
  }

  open(sealed: string, place: string): string {
    const [, nonce = "", body = "", tag = ""] = sealed.split(".");
    try {
      const decipher = createDecipheriv(CIPHER, this.masterKey, Buffer.from(nonce, "base64url"), { authTagLength: 16 });
      decipher.setAAD(Buffer.from(place)).setAuthTag(Buffer.from(tag, "base64url"));
      return Buffer.concat([decipher.update(body, "base64url"), decipher.final()]).toString();
    } catch {
      throw new UserError(
        "A stored secret does not open with this master key. Restore ASSAY_MASTER_KEY, or save the secret again.",
      );
    }
  }
}

/** The `place` of each kind of secret, which is the cipher's associated data. */
export const secretPlaces = {
  keyCheck: "master-key-check",
  modelKey: (userId: string | null, provider: string) => `model-key/${userId ?? "instance"}/${provider}`,
  credentials: (connectionId: string) => `credentials/${connectionId}`,
  webhookSecret: (connectionId: string) => `webhook-secret/${connectionId}`,
  oauthClient: (connectionId: string) => `oauth-client/${connectionId}`,
  appSetup: (userId: string) => `app-setup/${userId}`,
  askedForm: (userId: string) => `asked-form/${userId}`,
  notice: (userId: string, path: string) => `notice/${userId}/${path}`,
  repositoryUrl: (repositoryId: string) => `repository-url/${repositoryId}`,
};

const digest = (text: string) => createHash("sha256").update(text).digest();

/** In constant time, whatever their lengths. */
export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(digest(given), digest(expected));
}
