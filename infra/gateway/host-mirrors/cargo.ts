import { join } from "node:path";
import { parse } from "smol-toml";
import { registryAt } from "../../../domain/environment/registries.ts";
import { fieldsOf } from "../../../domain/json.ts";
import { type Env, firstText, type HostMirrors, inHome, readSettings } from "./settings-files.ts";

/** Cargo reports a longer chain of replacements as a cycle. */
const MAX_REPLACEMENTS = 10;

/** The sparse index that replaces crates.io. One in git or in a folder cannot be served by downloads. */
export function cargoMirrors(env: Env): HostMirrors {
  const home = env.CARGO_HOME || inHome(env, ".cargo");
  const names = ["credentials", "credentials.toml", "config", "config.toml"];
  const files = readSettings(
    names.map((name) => join(home, name)),
    parse,
  );
  const setting = (...keys: string[]) =>
    firstText(
      env[`CARGO_${keys.join("_").toUpperCase().replaceAll("-", "_")}`],
      ...files.map((file) => keys.reduce<unknown>((value, key) => fieldsOf(value)[key], file)),
    );
  let name = "crates-io";
  for (let step = 0; step < MAX_REPLACEMENTS; step++) name = setting("source", name, "replace-with") ?? name;
  const index = setting("source", name, "registry") ?? setting("registries", name, "index");
  const registry = index?.startsWith("sparse+") && registryAt(index, "cargo");
  if (!registry) return { list: [] };
  const registries = [name, ...files.flatMap((file) => Object.keys(fieldsOf(file.registries)))];
  const owners = registries.filter((each) => each === name || setting("registries", each, "index") === index);
  // Cargo sends a token as the whole header.
  const authorization = firstText(...owners.map((owner) => setting("registries", owner, "token")));
  return { list: [{ ...registry, ...(authorization && { authorization }) }] };
}
