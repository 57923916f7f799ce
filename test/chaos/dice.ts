import { createHash } from "node:crypto";

/** Each name has a stream of its own, so that timing cannot change which choice gets which number. */
export function diceFor(seed: number, name: string) {
  let throws = 0;
  const next = () => createHash("sha256").update(`${seed} ${name} ${throws++}`).digest().readUInt32BE() / 2 ** 32;
  const below = (bound: number) => Math.floor(next() * bound);
  return {
    below,
    pick: <T>(choices: T[]) => choices[below(choices.length)],
    shuffled: <T>(items: T[]) =>
      items
        .map((item) => ({ item, rank: next() }))
        .sort((a, b) => a.rank - b.rank)
        .map(({ item }) => item),
  };
}

export type Dice = ReturnType<typeof diceFor>;
