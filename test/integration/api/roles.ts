export const SHARES = ["share1", "share2", "share3"];

/** `agent` and both tokens hold admin on the repository. The agent's token has the write scope. */
export const READERS = ["read", "write", "admin", "instanceAdmin", "agent", "readToken", "adminToken"];
export const SIGNED_IN = ["stranger", ...SHARES, ...READERS];
export const ROLES = ["anonymous", ...SIGNED_IN];

export const without = (roles: string[], ...left: string[]) => roles.filter((role) => !left.includes(role));
export const WRITERS = without(READERS, "read", "readToken");
export const PEOPLE_WHO_WRITE = without(WRITERS, "agent");
export const ADMINS = without(PEOPLE_WHO_WRITE, "write");
export const SESSIONS = without(SIGNED_IN, "agent", "readToken", "adminToken");
export const TASK_READERS = [...SHARES, ...READERS];
export const TASK_EDITORS = ["share2", "share3", ...WRITERS];
export const INSTANCE = ["instanceAdmin"];
