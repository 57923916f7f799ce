import type { Permission } from "../../domain/access.ts";
import type { Remote } from "../git/remote.ts";

export interface NewPull {
  head: string;
  base: string;
  title: string;
  body: string;
}

/** One repository, where it is hosted. */
export interface Forge {
  remote(access: "read" | "write"): Promise<Remote>;
  /** On GitHub, `accountId` makes sure that the login is still that account's. */
  permissionOf(login: string, accountId?: string): Promise<Permission | null>;
  /** True also when our account could push to it: whoever asks for a fix must not borrow that right. */
  isProtected(branch: string): Promise<boolean>;
  /** Returns the number of the open pull request from that head, opening it if there is none. */
  ensurePull(pull: NewPull): Promise<number>;
}
