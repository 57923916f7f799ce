import { BlockList, isIP } from "node:net";
import { UserError } from "../../domain/errors.ts";

/** Never proxied, since a proxy on another machine cannot reach them. */
const THIS_MACHINE = "localhost,127.0.0.0/8,::1";

type Environment = NodeJS.ProcessEnv;

const variable = (env: Environment, name: string) => env[name.toLowerCase()] || env[name] || "";
const nameFor = ({ protocol }: URL) => (protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");

/** The operator's proxy for an http or https address, or null to connect directly. */
export function proxyFor(url: URL, env: Environment = process.env): URL | null {
  const given = variable(env, nameFor(url));
  const exceptions = `${THIS_MACHINE},${variable(env, "NO_PROXY")}`.toLowerCase().split(/[\s,]+/);
  if (given === "" || exceptions.some((entry) => matchesNoProxy(entry, url))) return null;
  const address = given.includes("://") ? given : `http://${given}`;
  if (URL.canParse(address)) return new URL(address);
  throw new UserError(`${nameFor(url)} is not an address. Give it as http://HOST:PORT.`);
}

/** Variables that make git choose as `proxyFor` does. By itself it ignores `HTTP_PROXY`, and reads `NO_PROXY` by rules of its own. */
export function gitProxyVariables(address: string, env: Environment = process.env): Environment {
  const url = /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : null;
  if (!url || variable(env, nameFor(url)) === "") return {};
  const proxy = proxyFor(url, env);
  const exceptions = proxy ? "" : "*";
  return { [nameFor(url).toLowerCase()]: proxy?.href, no_proxy: exceptions, NO_PROXY: exceptions };
}

/** An entry is `*`, a domain with all that is under it, an IP address or a range of them. All but a range may have a port. */
function matchesNoProxy(entry: string, url: URL): boolean {
  const unbracketed = (text: string) => text.replace(/^\[(.*)\]$/, "$1");
  const host = unbracketed(url.hostname).replace(/\.$/, "");
  const [, name = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === "https:" ? "443" : "80"))) return false;
  if (name === "*") return true;
  const [start = "", bits] = unbracketed(name).split("/");
  const version = isIP(start);
  if (version === 0) return name !== "" && `.${host}`.endsWith(`.${name.replace(/^\*?\./, "")}`);
  const [family, width] = version === 4 ? (["ipv4", 32] as const) : (["ipv6", 128] as const);
  if (isIP(host) !== version || (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width))) return false;
  const range = new BlockList();
  range.addSubnet(start, Number(bits ?? width), family);
  return range.check(host, family);
}
