import { PUBLIC_REGISTRIES, parseRegistryList, type Registries } from "../../domain/environment/registries.ts";

/** The instance's list of registries. */
export function readRegistries(env: NodeJS.ProcessEnv): Registries {
  const { given, fromHost } = parseRegistryList(env.ASSAY_REGISTRIES);
  return { list: [...given, ...fromHost.map((kind) => ({ kind, url: PUBLIC_REGISTRIES[kind].url }))], variables: {} };
}
