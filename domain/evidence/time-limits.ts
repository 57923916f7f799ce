const share = (divisor: number, max: number) => (runSeconds: number) =>
  Math.min(max, Math.max(10, Math.ceil(runSeconds / divisor)));

/** How long each kind of command may take, from the run's own time limit. None of it is taken from the agents. */
export const secondsFor = {
  setUp: share(3, 3600),
  build: share(6, 1800),
  check: share(6, 1800),
  proof: share(15, 300),
};
