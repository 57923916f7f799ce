import type { Recipe } from "./recipe.ts";

export const maven: Recipe = {
  name: "Maven",
  toolchain: "java",
  programs: ["mvn", "javac"],
  keyFiles: /(^|\/)(pom\.xml|\.mvn\/.+)$/,
  projectIn: (folder) =>
    folder.has("pom.xml") ? { setup: "mvn -B dependency:go-offline", test: "mvn -B -o test" } : undefined,
  installs: () => true,
};
