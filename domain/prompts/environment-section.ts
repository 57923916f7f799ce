import { oneLine } from "../diff/lines.ts";
import type { SetUpProblem, SetUpResult } from "../environment/types.ts";
import { shorten, withoutControls } from "../markdown/characters.ts";
import { paragraphs } from "../wording.ts";
import { indented } from "./sections.ts";

const HEADING = "## What can be run here";
const PLAIN_JAIL =
  "There is no network, so nothing can be installed. You have git, node and the usual shell tools; look for any other program with `command -v`. Code that needs a dependency will fail to run, and that is no fault of the code.";
const INSTALLED =
  "The dependencies of HEAD are installed, so you can run the code and its tests. There is no network, so install nothing more. The tests of a large project are slow: run the few that matter.";

/**
 * Tells an agent what its jail holds. `setUp` is undefined for a run with no environment, and `problem` is why this
 * jail did not get one.
 */
export function environmentSection(setUp: SetUpResult | undefined, problem: SetUpProblem | undefined): string {
  if (problem) {
    const reason = oneLine(shorten(problem.reason, 500));
    return paragraphs(
      HEADING,
      `The repository's set-up failed, so no dependencies are installed. ${reason}`,
      PLAIN_JAIL,
    );
  }
  const { setup, build, checks = [], testCommands = [], versions = {} } = setUp ?? {};
  const programs = Object.entries(versions).map(([name, version]) => `${name} ${version}`);
  return paragraphs(
    HEADING,
    setup ? INSTALLED : `No dependencies are installed. ${PLAIN_JAIL}`,
    programs.length > 0 && oneLine(`Versions: ${shorten(programs.join(", "), 1000)}.`),
    build && commands("The build has not been run. Run it before any test, and again after an edit", build),
    ...checks.map(({ name, command }) => commands(`The check ${JSON.stringify(name)}`, command)),
    testCommands.length > 0 && commands("A project of this kind usually runs its tests with", testCommands.join("\n")),
  );
}

const commands = (label: string, text: string) => `${label}:\n${indented(shorten(withoutControls(text).trim(), 2000))}`;
