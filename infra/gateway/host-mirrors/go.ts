import { GO_CHECKSUMS } from "../../../domain/environment/registries.ts";
import {
  type Env,
  firstText,
  type HostMirrors,
  inConfigHome,
  inHome,
  readSettings,
  withNetrcLogins,
} from "./settings-files.ts";

/** What `go env -w` writes. */
const parseGoEnv = (text: string) =>
  Object.fromEntries([...text.matchAll(/^(\w+)=(.*)$/gm)].map(([, ...pair]) => pair));

export function goMirrors(env: Env): HostMirrors {
  const paths = env.GOENV
    ? [env.GOENV]
    : [inConfigHome(env, "go/env"), inHome(env, "Library/Application Support/go/env")];
  const files = readSettings(paths, parseGoEnv);
  const setting = (name: string) => firstText(env[name], ...files.map((file) => file[name]));
  // Go takes a proxy with no scheme as https. `direct` and `off` have no dot.
  const proxies = (setting("GOPROXY") ?? "")
    .split(/[,|]/)
    .map((each) => each.trim().replace(/^(?=[\w-]+\.)/, "https://"));
  const isUnchecked = setting("GOSUMDB") === "off";
  const unchecked = setting("GONOSUMDB") ?? setting("GOPRIVATE");
  return {
    list: [...withNetrcLogins(proxies, env, "go"), ...(isUnchecked ? [] : [{ url: GO_CHECKSUMS }])],
    variables: { ...(isUnchecked && { GOSUMDB: "off" }), ...(unchecked && { GONOSUMDB: unchecked }) },
  };
}
