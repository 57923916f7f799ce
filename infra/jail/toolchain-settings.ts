import { NO_DOWNLOADS } from "../../domain/environment/toolchains.ts";
import type { JailEnvironment, JailSpec } from "./jail.ts";

/** What a jail's toolchains need in order to be found and to run. */
export type ToolchainSettings = Pick<JailEnvironment, "path" | "variables">;

/** The spec with these settings for the repository's commands. Those that it has already take precedence. */
export function withToolchainSettings(spec: JailSpec, { path, variables }: ToolchainSettings): JailSpec {
  const { environment } = spec;
  if (!environment) return spec;
  // An image may name a proxy or certificates of its own.
  const allowed = Object.entries(variables).filter(([name]) => spec.gateway?.access.variables[name] === undefined);
  return {
    ...spec,
    environment: {
      ...environment,
      path: [...environment.path, ...path],
      variables: { ...Object.fromEntries(allowed), ...NO_DOWNLOADS, ...environment.variables },
    },
  };
}
