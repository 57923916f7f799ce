import { once } from "node:events";
import { connect, createServer } from "node:net";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { afterEach, expect, jest, test } from "@jest/globals";
import { Agent, ProxyAgent, request } from "undici";
import { createCertificateAuthority } from "../../../infra/gateway/certificates.ts";
import { openGateway } from "../../../infra/gateway/gateway.ts";
import { readRegistries } from "../../../infra/gateway/read-registries.ts";
import { withOutboundProxy } from "../../support/outbound-proxy.ts";
import { AUTHORIZATION, startRegistry } from "../../support/registry.ts";

const closers = [];
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

async function registry(files = {}, options = {}) {
  const server = await startRegistry(files, options);
  closers.push(server.close);
  return server;
}

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  closers.push(() => server.close());
  return server.address().port;
}

/** A gateway with this list, and a client that trusts it as a jail's tools do. */
async function open(list, options = {}) {
  const gateway = await openGateway(readRegistries({ ASSAY_REGISTRIES: list }), { env: {}, ...options });
  const { access, onConnection } = gateway.spec.gateway;
  const port = await listen(createServer({ allowHalfOpen: true }, onConnection));
  const ca = atob(access.files[access.variables.SSL_CERT_FILE]);
  const dispatcher = new ProxyAgent({ uri: `http://127.0.0.1:${port}`, requestTls: { ca } });
  closers.push(() => dispatcher.destroy(), gateway.close);
  return {
    ...gateway,
    async get(url, init = {}) {
      const { statusCode: status, headers, body } = await request(url, { ...init, dispatcher });
      return { status, headers, body: await body.text() };
    },
    /** Sends bytes as they are, and returns all that comes back. */
    send(bytes) {
      const socket = connect(port, "127.0.0.1");
      socket.write(bytes);
      return text(socket);
    },
  };
}

const redirectTo = (location) => (_request, response) => response.writeHead(302, { location }).end();

test("a download carries the mirror's credential and none of the client's, and no cookie comes back", async () => {
  const withCookie = (_request, response) => response.setHeader("set-cookie", "session=1").end("manifest");
  const mirror = await registry({ "/npm/left": withCookie }, { isPrivate: true });
  const gateway = await open(`npm=${mirror.withLogin}/npm`);
  const headers = { authorization: "Bearer own", cookie: "a=b", "x-http-method-override": "PUT", accept: "text/x" };
  for (const start of ["https://registry.npmjs.org", "https://registry.yarnpkg.com", `${mirror.url}/npm`]) {
    const answer = await gateway.get(`${start}/left`, { headers: { ...headers } });
    expect(answer).toMatchObject({ status: 200, body: "manifest" });
    expect(answer.headers["set-cookie"]).toBeUndefined();
    const { host: _, connection: __, ...sent } = mirror.requests.pop().headers;
    expect(sent).toEqual({ accept: "text/x", authorization: AUTHORIZATION });
  }
  // This mirror quotes the request in its errors.
  expect(await gateway.get(`${mirror.url}/npm/missing`)).toMatchObject({ status: 404, body: "" });
  expect(JSON.stringify(gateway.spec)).not.toMatch(new RegExp(`made-up|${AUTHORIZATION}`));
  expect(gateway.refused()).toBe("");
});

test("nothing but a plain download reaches a listed registry", async () => {
  const listed = await registry({ "/a": "a" });
  const gateway = await open(listed.url);
  for (const method of ["PUT", "POST", "DELETE", "PATCH", "OPTIONS"]) {
    expect((await gateway.get(`${listed.url}/a`, { method })).status).toBe(403);
  }
  for (const rest of [
    "Content-Length: 1\r\n\r\nx",
    "Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\n\r\n",
    "Connection: upgrade\r\nUpgrade: websocket\r\n\r\n",
  ]) {
    expect(await gateway.send(`GET ${listed.url}/a HTTP/1.1\r\nHost: x\r\n${rest}`)).toMatch(/^HTTP\/1.1 403/);
  }
  const tunnel = `CONNECT ${new URL(listed.url).host} HTTP/1.1\r\n\r\n`;
  expect(await gateway.send(`${tunnel}SSH-2.0-client\r\n`)).toMatch(/400 Bad Request/);
  expect((await gateway.send(tunnel + tunnel)).match(/HTTP/g)).toHaveLength(1);
  expect(listed.connections()).toBe(0);
  expect(gateway.refused()).toMatch(
    /PUT to \S+ is not a plain download. A set-up can only download.*\(8 requests\)\n$/,
  );
  expect((await gateway.get(`${listed.url}/a`, { method: "HEAD" })).status).toBe(200);
});

test("an unlisted server gets no connection, directly or by a redirect, and the log names the fix", async () => {
  const other = await registry({ "/a": "a" });
  const listed = await registry({ "/files/away": redirectTo(`${other.url}/a?signature=made-up`) });
  const gateway = await open(`${listed.url}/files/`);
  const secure = other.url.replace("http", "https");
  for (const url of [`${listed.url}/files/away`, `${other.url}/a`, `${secure}/a`, `${listed.url}/files-2/a`]) {
    expect((await gateway.get(url)).status).toBe(403);
  }
  expect(other.connections()).toBe(0);
  expect(listed.requests.map(({ url }) => url)).toEqual(["/files/away"]);
  const [first] = gateway.refused().split("\n");
  expect(first).toContain(`${other.url}, to which ${listed.url} redirects, is not among the listed registries.`);
  expect(first).toContain(`ASSAY_REGISTRIES=default,${other.url}/`);
});

test("a redirect to another listed server is followed without the first one's credential, and a loop ends", async () => {
  const store = await registry({ "/a": "stored" });
  const mirror = await registry({ "/a": redirectTo(`${store.url}/a`), "/loop": redirectTo("/loop") });
  const gateway = await open(`${mirror.withLogin} ${store.url}`);
  expect((await gateway.get(`${mirror.url}/a`)).body).toBe("stored");
  expect(store.requests[0].headers.authorization).toBeUndefined();
  expect((await gateway.get(`${mirror.url}/loop`)).body).toContain("redirects without end");
});

test("mirrors of one kind are asked in order", async () => {
  const mirror = await registry({ "/one/a": "first", "/two/a": "second", "/two/b": "only" });
  const gateway = await open(`go=${mirror.url}/one,go=${mirror.url}/two`);
  expect((await gateway.get("https://proxy.golang.org/a")).body).toBe("first");
  expect((await gateway.get("https://proxy.golang.org/b")).body).toBe("only");
  expect((await gateway.get("https://proxy.golang.org/c")).status).toBe(404);
});

test("a file of PyPI or crates.io is found where the mirror's index says, unless that is an unlisted server", async () => {
  const other = await registry();
  const mirror = await registry({
    "/py/simple/my-lib/": `<a href="/store/My_Lib-1.0-py3-none-any.whl#sha256=0">.</a><a href="${other.url}/my-lib-2.0.tar.gz">.</a>`,
    "/store/My_Lib-1.0-py3-none-any.whl": "wheel",
    "/crates/se/rd/serde-1.0.0": "crate",
  });
  mirror.files["/index/config.json"] = JSON.stringify({ dl: `${mirror.url}/crates/{prefix}/{crate}-{version}` });
  const gateway = await open(`pypi=${mirror.url}/py/simple,cargo=sparse+${mirror.url}/index`);
  const file = async (name) => (await gateway.get(`https://files.pythonhosted.org/packages/ab/cd/${name}`)).body;
  expect(await file("My_Lib-1.0-py3-none-any.whl")).toBe("wheel");
  expect(await file("my-lib-2.0.tar.gz")).toContain("is not among the listed registries");
  expect(await file("my-lib-3.0.tar.gz")).toContain("No mirror has a copy");
  expect((await gateway.get("https://static.crates.io/crates/serde/1.0.0/00")).body).toBe("crate");
  expect(other.connections()).toBe(0);
});

const WHEEL = "https://files.pythonhosted.org/packages/ab/cd/a-1-py3-none-any.whl";
const CRATE = "https://static.crates.io/crates/a/1.0.0/00";
const PAGE = '<a href="/a-1-py3-none-any.whl">.</a>';

test("a file that the first mirror of PyPI or crates.io lacks comes from the next", async () => {
  const { url, files } = await registry({
    "/two/a/": PAGE,
    "/a-1-py3-none-any.whl": "wheel",
    "/two/a/1.0.0/download": "crate",
  });
  for (const name of ["one", "two"]) files[`/${name}/config.json`] = JSON.stringify({ dl: `${url}/${name}` });
  const gateway = await open(`pypi=${url}/one pypi=${url}/two cargo=${url}/one cargo=${url}/two`);
  expect([(await gateway.get(WHEEL)).body, (await gateway.get(CRATE)).body]).toEqual(["wheel", "crate"]);
});

test.each([429, 503])("an index's %i reaches the tool, whose next try works", async (status) => {
  const busy = (_request, response) => response.writeHead(status).end();
  const { url, files } = await registry({ "/a/": busy, "/config.json": busy, "/a-1-py3-none-any.whl": "wheel" });
  const gateway = await open(`pypi=${url} cargo=${url}`);
  expect([(await gateway.get(WHEEL)).status, (await gateway.get(CRATE)).status]).toEqual([status, status]);
  files["/a/"] = PAGE;
  expect((await gateway.get(WHEEL)).body).toBe("wheel");
});

test.each(["ETIMEDOUT", "UND_ERR_CONNECT_TIMEOUT"])("%s has a status that tools retry", async (code) => {
  const { url } = await registry();
  const gateway = await open(url);
  const dispatch = jest.spyOn(Agent.prototype, "dispatch").mockImplementation(() => {
    throw Object.assign(new Error("timed out"), { code });
  });
  closers.push(() => dispatch.mockRestore());
  expect(await gateway.send(`GET ${url}/a HTTP/1.1\r\nHost: x\r\n\r\n`)).toMatch(/^HTTP\/1.1 504/);
});

test("an index page is read once for all its files, and counts as a download", async () => {
  const { url, requests } = await registry({ "/a/": PAGE.padEnd(2000), "/a-1-py3-none-any.whl": "wheel" });
  const gateway = await open(`pypi=${url}`);
  await Promise.all([gateway.get(WHEEL), gateway.get(WHEEL)]);
  await gateway.get(`${WHEEL}.metadata`);
  expect(requests.filter((request) => request.url === "/a/")).toHaveLength(1);
  const little = await open(`pypi=${url}`, { limits: { bytes: 1000 } });
  expect((await little.get(WHEEL)).body).toContain("downloaded more than 1000 bytes");
});

test("no refusal shows a mirror's path", async () => {
  const [locked, other] = [await registry({}, { isPrivate: true }), await registry()];
  const { url } = await registry({
    "/token/away": redirectTo(`${other.url}/token`),
    "/token/loop": redirectTo("loop"),
  });
  const gateway = await open(`pypi=${url}/token cargo=${url}/token go=${locked.url}/token`);
  for (const address of [WHEEL, CRATE, "https://proxy.golang.org/a", `${url}/token/away`, `${url}/token/loop`]) {
    expect(await gateway.get(address)).toMatchObject({ status: 403, body: expect.not.stringContaining("token") });
  }
  expect(gateway.refused()).not.toContain("token");
});

test.each(["Host: x\r\n", "Host: x\r\nExpect: other\r\n", ""])(
  "a CONNECT after a request with %j ends the connection",
  async (headers) => {
    const { url } = await registry({ "/slow": () => {}, "/a": "a" });
    const gateway = await open(url);
    const pipelined = `GET ${url}/slow HTTP/1.1\r\n${headers}\r\nCONNECT ${new URL(url).host} HTTP/1.1\r\n\r\n`;
    expect(await gateway.send(`${pipelined}GET ${url}/a HTTP/1.1\r\nHost: x\r\n\r\n`)).toBe("");
    expect((await gateway.get(`${url}/a`)).body).toBe("a");
  },
);

test("a registry that is down, untrusted or wants a login is a refusal that names the fix", async () => {
  const context = await (await createCertificateAuthority()).issue(["localhost"]);
  const untrusted = createTlsServer({ SNICallback: (_name, done) => done(null, context) }, (socket) => socket.end());
  const locked = await registry({}, { isPrivate: true });
  const down = await registry();
  down.close();
  const urls = [`https://localhost:${await listen(untrusted)}`, locked.url, down.url];
  const gateway = await open(urls.join());
  for (const url of urls) expect((await gateway.get(`${url}/a`)).status).toBe(403);
  expect(gateway.refused()).toMatch(/NODE_EXTRA_CA_CERTS.*\n.*must give a credential.*\n.*ECONNREFUSED.*Check that/);
});

test("downloads go through the operator's proxy", async () => {
  const mirror = await registry({ "/a": "a" });
  await withOutboundProxy(mirror.url, async ({ url, requests }) => {
    const gateway = await open(url, { env: process.env });
    expect((await gateway.get(`${url}/a`)).body).toBe("a");
    expect(requests).toEqual([`GET ${url}/a`]);
  });
});

test("a set-up's bytes and requests are bounded", async () => {
  const { url } = await registry({ "/small": "a", "/large": Buffer.alloc(1_000_000) });
  const few = await open(url, { limits: { requests: 1 } });
  expect([(await few.get(`${url}/small`)).status, (await few.get(`${url}/small`)).status]).toEqual([200, 403]);
  const little = await open(url, { limits: { bytes: 500_000 } });
  await expect(little.get(`${url}/large`)).rejects.toThrow();
  expect((await little.get(`${url}/small`)).status).toBe(403);
  expect(little.refused()).toContain("downloaded more than 500000 bytes");
});

test("a connection with too many requests at once is dropped, and closing ends what is under way", async () => {
  let onRequest = (_response) => {};
  const { url } = await registry({ "/slow": (_request, response) => onRequest(response) });
  const gateway = await open(url, { limits: { requestsAtOnce: 2 } });
  const slow = `GET ${url}/slow HTTP/1.1\r\nHost: x\r\n\r\n`;
  expect(await gateway.send(slow.repeat(3))).toBe("");
  const arrived = new Promise((resolve) => {
    onRequest = resolve;
  });
  const answer = gateway.send(slow);
  await Promise.all([once(await arrived, "close"), gateway.close()]);
  expect(await answer).toBe("");
});
