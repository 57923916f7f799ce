const hour = new Date().getUTCHours();

/** The sign in these names is the reverse of the usual one. */
const zoneBehindUtc = (hours: number) => `Etc/GMT${hours < 0 ? "" : "+"}${hours}`;

/** Where it is about noon now, so that no test meets midnight. */
export const NOON_ZONE = zoneBehindUtc(hour - 12);

/** Two zones 24 hours apart, whose next midnight is an hour or more away. Moving from west to east starts a new day. */
const west = hour === 11 ? 10 : 12;
export const WEST_ZONE = zoneBehindUtc(west);
export const EAST_ZONE = zoneBehindUtc(west - 24);
