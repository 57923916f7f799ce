import {
  isOnPublicHost,
  PUBLIC_REGISTRIES,
  parseRegistryList,
  type Registries,
  type Registry,
  type RegistryKind,
} from "../../domain/environment/registries.ts";
import { cargoMirrors } from "./host-mirrors/cargo.ts";
import { goMirrors } from "./host-mirrors/go.ts";
import { mavenMirrors } from "./host-mirrors/maven.ts";
import { npmMirrors } from "./host-mirrors/npm.ts";
import { pythonMirrors } from "./host-mirrors/python.ts";
import type { Env, HostMirrors } from "./host-mirrors/settings-files.ts";

const HOST_MIRRORS: Record<RegistryKind, (env: Env) => HostMirrors> = {
  npm: npmMirrors,
  pypi: pythonMirrors,
  go: goMirrors,
  cargo: cargoMirrors,
  maven: mavenMirrors,
};

/** A person's login to a public registry is there for publishing, and is never lent to a set-up unasked. */
function withoutPublicLogin(registry: Registry): Registry {
  const { authorization: _, ...anonymous } = registry;
  return isOnPublicHost(registry) ? anonymous : registry;
}

function hostRegistries(kind: RegistryKind, env: Env): HostMirrors {
  const { list, variables } = HOST_MIRRORS[kind](env);
  const isReplaced = list.some((registry) => registry.kind === kind && !registry.scope);
  const fallback = isReplaced ? [] : [{ kind, url: PUBLIC_REGISTRIES[kind].url }];
  return { list: [...list.map(withoutPublicLogin), ...fallback], variables };
}

/** The instance's list: what `ASSAY_REGISTRIES` gives, and the host's own mirrors or else the public registries. */
export function readRegistries(env: Env): Registries {
  const { given, fromHost } = parseRegistryList(env.ASSAY_REGISTRIES);
  const found = fromHost.map((kind) => hostRegistries(kind, env));
  return {
    list: [...given, ...found.flatMap(({ list }) => list)],
    variables: Object.assign({}, ...found.map(({ variables }) => variables)),
  };
}
