import { parse as parseIni } from "ini";
import { parse as parseToml } from "smol-toml";
import {
  basicAuthorization,
  isPublic,
  type Registry,
  type RegistryKind,
  registryAt,
} from "../../../domain/environment/registries.ts";
import { fieldsOf } from "../../../domain/json.ts";
import {
  type Env,
  firstText,
  type HostMirrors,
  inConfigHome,
  inHome,
  listOf,
  readSettings,
  withNetrcLogins,
} from "./settings-files.ts";

/** The index that replaces PyPI, if any, and those that are asked besides. */
interface Indexes {
  main: Registry[];
  extra: Registry[];
}

const words = (text = "") => text.split(/\s+/).filter(Boolean);

/** Python's INI files also have `key: value`, and values that go on over indented lines. */
function parsePipConf(text: string): unknown {
  const joined = text.replace(/^\s*[#;].*/gm, "").replace(/\r?\n[ \t]+(?=https?:)/g, " ");
  return parseIni(joined.replace(/^[ \t]*([\w-]+)\s*[:=]/gm, (_, key: string) => `${key.replaceAll("_", "-")}=`));
}

function pipIndexes(env: Env): Indexes {
  const user = [inConfigHome(env, "pip"), inHome(env, "Library/Application Support/pip"), inHome(env, ".pip")];
  const paths = [...user, "/etc", "/etc/xdg/pip"].map((folder) => `${folder}/pip.conf`);
  const files = env.PIP_CONFIG_FILE === "/dev/null" ? [] : readSettings([env.PIP_CONFIG_FILE, ...paths], parsePipConf);
  const sections = ["install", "global"].flatMap((name) => files.map((file) => fieldsOf(file[name])));
  const main = firstText(env.PIP_INDEX_URL, ...sections.map((section) => section["index-url"]));
  const extra = firstText(env.PIP_EXTRA_INDEX_URL, ...sections.map((section) => section["extra-index-url"]));
  return { main: withNetrcLogins([main], env, "pypi"), extra: withNetrcLogins(words(extra), env) };
}

function uvIndexes(env: Env): Indexes {
  const paths = env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : [inConfigHome(env, "uv/uv.toml"), "/etc/uv/uv.toml"];
  const files = readSettings(paths, parseToml);
  // An index in a variable is `URL` or `NAME=URL`.
  const inVariable = (text: string | undefined, isDefault: boolean) =>
    words(text).map((word) => {
      const [, name, url] = /^(?:([\w.-]+)=)?(.*)$/.exec(word) ?? [];
      return { name, url, default: isDefault };
    });
  const indexes = [
    ...inVariable(env.UV_DEFAULT_INDEX || env.UV_INDEX_URL, true),
    ...inVariable(`${env.UV_INDEX ?? ""} ${env.UV_EXTRA_INDEX_URL ?? ""}`, false),
    ...files.flatMap((file) => [
      ...listOf(file.index),
      ...inVariable(firstText(file["index-url"], fieldsOf(file.pip)["index-url"]), true),
      ...inVariable(listOf(file["extra-index-url"]).join(" "), false),
    ]),
  ].map(fieldsOf);

  function registryOf({ name, url }: Record<string, unknown>, kind?: RegistryKind): Registry[] {
    const variable = `UV_INDEX_${String(name).toUpperCase().replace(/\W/g, "_")}`;
    const password = env[`${variable}_PASSWORD`];
    const login = password && { authorization: basicAuthorization(env[`${variable}_USERNAME`] ?? "", password) };
    return withNetrcLogins([url], env, kind).map((registry) => ({ ...registry, ...login }));
  }
  const main = indexes.find((index) => index.default);
  const extra = indexes.filter((index) => !index.default && !index.explicit);
  return { main: main ? registryOf(main, "pypi") : [], extra: extra.flatMap((index) => registryOf(index)) };
}

/** A request for PyPI goes to the indexes that stand for it, so PyPI as an extra index must be one of them. */
function withPublicKind(extra: Registry): Registry {
  const registry = registryAt(extra.url, "pypi");
  return registry && isPublic(registry) ? registry : extra;
}

export function pythonMirrors(env: Env): HostMirrors {
  const [pip, uv] = [pipIndexes(env), uvIndexes(env)];
  const variable = (name: string, { extra }: Indexes) =>
    extra.length > 0 && { [name]: extra.map(({ url }) => url).join(" ") };
  return {
    list: [...pip.main, ...uv.main, ...[...pip.extra, ...uv.extra].map(withPublicKind)],
    variables: { ...variable("PIP_EXTRA_INDEX_URL", pip), ...variable("UV_EXTRA_INDEX_URL", uv) },
  };
}
