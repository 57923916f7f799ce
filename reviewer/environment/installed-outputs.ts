import { basename, dirname } from "node:path";
import { JAIL_PATHS } from "../../domain/jail-protocol.ts";
import { filesIn, findContent, findStats, groupBy, haveSameContent } from "./files.ts";

const GO_BUILD_INFO = Buffer.from("\xff Go buildinf:", "latin1");

const textOf = (path: string) => String(findContent(path) ?? "");
const changedAt = (path: string) => findStats(path)?.ctimeMs ?? 0;

/** Such as the program that `cargo install --path .` built. An output that is the later of the two is itself the copy. */
function copiesOfOutputs(installed: string[], outputs: string[]): string[] {
  const built = groupBy(
    outputs.flatMap((output) => [...filesIn(output)]).filter((path) => findStats(path)?.size),
    (path) => basename(path),
  );
  return installed.filter((file) =>
    built.get(basename(file))?.some((output) => changedAt(output) <= changedAt(file) && haveSameContent(output, file)),
  );
}

/** What `mvn install` put in a local repository, at `ARTIFACT/VERSION/FILE`. The POMs stay, since no code is in them. */
function mavenArtifacts(installed: string[], read: string[]): string[] {
  const artifactIdOf = (pom: string) =>
    /<artifactId>\s*([^<\s]*)/.exec(textOf(pom).replace(/<!--.*?-->|<parent>.*?<\/parent>/gs, ""))?.[1];
  const own = new Set(read.filter((path) => basename(path) === "pom.xml").map(artifactIdOf));
  const marks = installed.filter((path) => basename(path) === "maven-metadata-local.xml");
  const artifacts = new Set(marks.map(dirname).filter((folder) => own.has(basename(folder))));
  return installed.filter((path) => artifacts.has(dirname(dirname(path))) && !/\.(pom|xml|repositories)$/.test(path));
}

/** What `go install` built. A Go program holds the paths of its sources. */
function goPrograms(installed: string[], read: string[]): string[] {
  const sources = read.filter((path) => path.endsWith(".go"));
  if (sources.length === 0) return [];
  return installed.filter((path) => {
    const program = basename(dirname(path)) === "bin" ? findContent(path) : undefined;
    if (!program?.includes(GO_BUILD_INFO) || !program.includes(`${JAIL_PATHS.clone}/`)) return false;
    return sources.some((source) => program.includes(source));
  });
}

/** The `installed` files that were built from the repository's own code. */
export function findInstalledOutputs(installed: string[], outputs: string[], read: string[]): string[] {
  return [
    ...new Set([
      ...copiesOfOutputs(installed, outputs),
      ...mavenArtifacts(installed, read),
      ...goPrograms(installed, read),
      // With this left, TypeScript would not write again the files that were removed.
      ...installed.filter((path) => path.endsWith(".tsbuildinfo")),
    ]),
  ];
}
