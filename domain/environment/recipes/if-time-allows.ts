/** In a set-up's jail, the variable that holds its time limit. */
export const SET_UP_SECONDS = "SET_UP_SECONDS";

/** Runs a command that only saves later jails time. It may fail, and is stopped once half the set-up's time is gone. */
export function ifTimeAllows(command: string): string {
  return `timeout $((SECONDS < ${SET_UP_SECONDS} / 2 ? ${SET_UP_SECONDS} / 2 - SECONDS : 1)) ${command} || true`;
}
