import { NO_DOWNLOADS } from "../../domain/environment/toolchains.ts";
import type { JailEnvironment, JailSpec } from "./jail.ts";

/** What a jail's toolchains need in order to be found and to run. */
export type ToolchainSettings = Pick<JailEnvironment, "path" | "variables">;

/** The spec with these settings for the repository's commands. Those that it has already take precedence. */
export function withToolchainSettings(spec: JailSpec, { path, variables }: ToolchainSettings): JailSpec {
  const { environment } = spec;
  if (!environment) return spec;
  return {
    ...spec,
    environment: {
      ...environment,
      path: [...environment.path, ...path],
      variables: { ...variables, ...NO_DOWNLOADS, ...environment.variables },
    },
  };
}
