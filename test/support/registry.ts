import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";

export const LOGIN = "reader:made-up-mirror-password";
export const AUTHORIZATION = `Basic ${btoa(LOGIN)}`;

export const digest = (algorithm, bytes, encoding = "hex") => createHash(algorithm).update(bytes).digest(encoding);

export async function tarball(folder: string, files: Record<string, string>): Promise<Buffer> {
  const archive = pack();
  for (const [name, text] of Object.entries(files)) archive.entry({ name: `${folder}/${name}` }, text);
  archive.finalize();
  return gzipSync(await buffer(archive));
}

/**
 * A registry on loopback. `files` holds a body or a request handler for each path, and may be filled later.
 * With `isPrivate` it wants `LOGIN`, which `withLogin` holds.
 */
export async function startRegistry(files = {}, { isPrivate = false, host = "127.0.0.1" } = {}) {
  const requests = [];
  let connections = 0;
  const server = createServer((request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers });
    const path = decodeURIComponent(url.replace(/\?.*/, ""));
    const file = files[path];
    if (isPrivate && headers.authorization !== AUTHORIZATION) response.writeHead(401).end();
    else if (typeof file === "function") file(request, response);
    else if (file === undefined) response.writeHead(404).end(JSON.stringify(headers));
    else response.setHeader("content-type", path.endsWith("/") ? "text/html" : "application/json").end(file);
  }).on("connection", () => connections++);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://${host}:${server.address().port}`;

  /** Serves an npm package under `/npm/`, and returns what a lock file says of it. */
  async function addNpmPackage(name: string, source: string) {
    const version = "1.0.0";
    const bytes = await tarball("package", { "package.json": JSON.stringify({ name, version }), "index.js": source });
    const path = `${name}/-/${name.replace(/.*\//, "")}-${version}.tgz`;
    const integrity = `sha512-${digest("sha512", bytes, "base64")}`;
    const dist = { tarball: `${url}/npm/${path}`, integrity, shasum: digest("sha1", bytes) };
    files[`/npm/${path}`] = bytes;
    files[`/npm/${name}`] = JSON.stringify({
      name,
      "dist-tags": { latest: version },
      time: { [version]: "2020-01-01T00:00:00Z" },
      versions: { [version]: { name, version, dist } },
    });
    return { version, path, integrity };
  }

  return {
    url,
    withLogin: url.replace("//", `//${LOGIN}@`),
    files,
    requests,
    connections: () => connections,
    addNpmPackage,
    close: () => server.close().closeAllConnections(),
  };
}
