import { ifTimeAllows } from "./if-time-allows.ts";
import type { Recipe } from "./recipe.ts";

/**
 * Lists only the standard library and downloaded modules. The build cache is keyed by content, but not by that of the
 * C headers that a package includes from another folder, so none of the repository's own packages may be in it.
 */
const DEPENDENCIES =
  "{{if and (not .ForTest) (or .Standard (and .Module .Module.Version .Module.Dir (not .Module.Replace)))}}{{.ImportPath}}{{end}}";

/** `./...` matches no more than one module. */
const WORKSPACE_PACKAGES = "$(go list -m -f '{{.Path}}/...')";

export const go: Recipe = {
  name: "Go",
  toolchain: "go",
  programs: ["go"],
  keyFiles: /(^|\/)go\.(mod|sum|work|work\.sum)$/,
  projectIn(folder) {
    if (!folder.has("go.mod") && !folder.has("go.work")) return undefined;
    const packages = folder.has("go.work") ? WORKSPACE_PACKAGES : "./...";
    const setup = [
      // Vendored modules need not be in any registry.
      "go mod download || test -f vendor/modules.txt",
      `go list -e -deps -test -f '${DEPENDENCIES}' ${packages} | ${ifTimeAllows("xargs -r go build")}`,
    ];
    return { setup: setup.join("\n"), byHand: "go mod download", test: `go test ${packages}` };
  },
  // Go refuses to build a module that the workspace above it does not list.
  memberMatcher: (root) => () => root.has("go.work"),
  variables: {
    // By default the module cache is read-only, and cannot be removed.
    always: { GOFLAGS: "-modcacherw" },
    // Set-up has checked the sums of all that it downloaded.
    offline: { GOPROXY: "off", GOSUMDB: "off" },
  },
};
