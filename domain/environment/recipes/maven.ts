import { JAIL_PATHS } from "../../jail-protocol.ts";
import type { Recipe } from "./recipe.ts";

/**
 * Surefire downloads its provider only once it has found test classes, and other plug-ins also resolve as they run,
 * which `dependency:go-offline` misses. So set-up goes through `test`, with every class chosen and none of its methods.
 */
const NO_TESTS = [
  "'-Dtest=*#noSuchMethod'",
  "-DfailIfNoTests=false",
  "-Dsurefire.failIfNoSpecifiedTests=false",
  "-Dmaven.test.failure.ignore=true",
];

const MVN = "mvn -B --no-transfer-progress";

export const maven: Recipe = {
  name: "Maven",
  toolchain: "java",
  programs: ["mvn", "javac"],
  keyFiles: /(^|\/)(pom\.xml|\.mvn\/.+)$/,
  projectIn: (folder) =>
    folder.has("pom.xml")
      ? { setup: `${MVN} test ${NO_TESTS.join(" ")}\n${MVN} --quiet clean`, test: "mvn -B -o test" }
      : undefined,
  memberMatcher: () => () => true,
  variables: {
    // Java takes the home folder from /etc/passwd, where an image may not have the jail's user.
    always: { MAVEN_OPTS: `-Duser.home=${JAIL_PATHS.home}` },
    // Maven reads this from version 3.9.
    offline: { MAVEN_ARGS: "--offline" },
  },
};
