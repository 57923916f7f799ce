import { expect, test } from "@jest/globals";
import { SweepLanes } from "../../activities/sweep/lanes.ts";

test("items that hang hold up no other, and make up once for the sweeps that they missed", async () => {
  const lanes = new SweepLanes(1);
  const hung = ["hung 1", "hung 2", "hung 3"];
  const items = [...hung, "fine"].map((id) => ({ id }));
  const started: string[] = [];
  let release: () => void;
  const hanging = new Promise<void>((resolve) => {
    release = resolve;
  });
  for (let sweeps = 0; sweeps < 3; sweeps++) {
    await lanes.run(items, 2, async ({ id }) => {
      started.push(id);
      if (id !== "fine") await hanging;
    });
  }
  expect(started.splice(0)).toEqual([...hung, "fine", "fine", "fine"]);
  release();
  await new Promise(setImmediate);
  expect(started).toEqual(hung);
});
