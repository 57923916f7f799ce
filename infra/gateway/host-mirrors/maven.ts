import { dirname, join } from "node:path";
import { XMLParser } from "fast-xml-parser";
import { basicAuthorization, registryAt } from "../../../domain/environment/registries.ts";
import { fieldsOf } from "../../../domain/json.ts";
import { openHost } from "../../jail/host-toolchains/host.ts";
import { type Env, firstText, type HostMirrors, inHome, listOf, readSettings } from "./settings-files.ts";

const parseSettings = (text: string) => new XMLParser({ parseTagValue: false }).parse(text).settings;

function mirrorsCentral(mirrorOf: string): boolean {
  const patterns = mirrorOf.split(",").map((pattern) => pattern.trim());
  return !patterns.includes("!central") && patterns.some((pattern) => ["central", "*", "external:*"].includes(pattern));
}

/** The mirror of Maven Central. */
export function mavenMirrors(env: Env): HostMirrors {
  const [program] = openHost(env).find("mvn");
  const home = env.MAVEN_HOME || (program && dirname(dirname(program)));
  const files = readSettings([inHome(env, ".m2/settings.xml"), home && join(home, "conf/settings.xml")], parseSettings);
  const all = (name: string) => files.flatMap((file) => listOf(fieldsOf(file[`${name}s`])[name]).map(fieldsOf));
  const text = (value: unknown) => (firstText(value) ?? "").replace(/\$\{env\.(\w+)\}/g, (_, name) => env[name] ?? "");
  const mirrors = all("mirror").filter(({ mirrorOf, blocked }) => blocked !== "true" && mirrorsCentral(text(mirrorOf)));
  const mirror = mirrors.find(({ mirrorOf }) => mirrorOf === "central") ?? mirrors[0];
  const registry = mirror && registryAt(text(mirror.url), "maven");
  if (!registry) return { list: [] };
  const { username, password } = all("server").find(({ id }) => id === mirror.id) ?? {};
  // A password in braces is encrypted, and only Maven can read it.
  const isUsable = text(password) !== "" && !/^\{.*\}$/.test(text(password));
  return {
    list: [{ ...registry, ...(isUsable && { authorization: basicAuthorization(text(username), text(password)) }) }],
  };
}
