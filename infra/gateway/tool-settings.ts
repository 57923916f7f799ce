import { isLoopback, PUBLIC_REGISTRIES, type Registries } from "../../domain/environment/registries.ts";
import type { GatewayAccess } from "../../domain/jail-protocol.ts";
import type { CertificateAuthority } from "./certificates.ts";

/** Outside the home and the clone, so that no layer keeps them. */
const CERTIFICATE = "/tmp/assay-gateway/ca.pem";
const JAVA_TRUST_STORE = "/tmp/assay-gateway/ca.jks";
const PROXY_PORT = 3128;

const CERTIFICATE_VARIABLES = [
  ...["SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS"],
  ...["PIP_CERT", "REQUESTS_CA_BUNDLE", "CARGO_HTTP_CAINFO"],
];
const PROXY_VARIABLES = [
  ...["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"],
  ...["npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"],
];

const portOf = ({ port, protocol }: URL) => Number(port || (protocol === "https:" ? 443 : 80));
const all = (names: string[], value: string) => Object.fromEntries(names.map((name) => [name, value]));

/** Every Java program reads these: Maven, its wrapper and Gradle. */
function javaOptions(port: number): string {
  const properties = {
    ...all(["http.proxyHost", "https.proxyHost"], "127.0.0.1"),
    ...all(["http.proxyPort", "https.proxyPort"], String(port)),
    "javax.net.ssl.trustStore": JAVA_TRUST_STORE,
    "javax.net.ssl.trustStoreType": "JKS",
    // Maven 3.9 and 4 ignore the above without these.
    ...all(["aether.connector.http.useSystemProperties", "aether.transport.apache.useSystemProperties"], "true"),
    // Maven 3.9 then warns at each download, which would push the cause of a failure out of the log.
    "org.slf4j.simpleLogger.log.org.eclipse.aether.transport.http.HttpTransporter": "error",
  };
  return Object.entries(properties)
    .map(([name, value]) => `-D${name}=${value}`)
    .join(" ");
}

/** What makes the tools in a set-up jail use the gateway. It is all in variables, so nothing of it outlives the jail. */
export function toolSettings({ list, variables }: Registries, authority: CertificateAuthority): GatewayAccess {
  const urls = list.map(({ url }) => new URL(url));
  const mirrors = urls.filter(isLoopback).flatMap((url) => {
    const hosts = url.hostname === "localhost" ? ["127.0.0.1", "::1"] : [url.hostname.replace(/[[\]]/g, "")];
    return hosts.map((host) => ({ host, port: portOf(url) }));
  });
  const plainHosts = [...new Set(urls.filter(({ protocol }) => protocol === "http:").map(({ hostname }) => hostname))];
  return {
    // The gateway tells the two kinds of request apart, so a mirror may have the proxy's own port.
    addresses: [{ host: "127.0.0.1", port: PROXY_PORT }, ...mirrors],
    files: {
      [CERTIFICATE]: Buffer.from(authority.pem).toString("base64"),
      [JAVA_TRUST_STORE]: authority.javaTrustStore.toString("base64"),
    },
    variables: {
      ...all(CERTIFICATE_VARIABLES, CERTIFICATE),
      ...all(PROXY_VARIABLES, `http://127.0.0.1:${PROXY_PORT}`),
      JAVA_TOOL_OPTIONS: javaOptions(PROXY_PORT),
      // For `fetch`, and so for corepack, in the versions of Node that can use a proxy.
      NODE_USE_ENV_PROXY: "1",
      // Corepack then takes every Yarn from npm's registry, which mirrors have.
      COREPACK_NPM_REGISTRY: PUBLIC_REGISTRIES.npm.url.slice(0, -1),
      // Audits and telemetry are uploads, which would be refused.
      ...all(["npm_config_audit", "npm_config_update_notifier", "YARN_ENABLE_TELEMETRY"], "false"),
      ...(plainHosts.length > 0 && {
        YARN_UNSAFE_HTTP_WHITELIST: plainHosts.join(),
        PIP_TRUSTED_HOST: plainHosts.join(" "),
      }),
      ...variables,
    },
  };
}
