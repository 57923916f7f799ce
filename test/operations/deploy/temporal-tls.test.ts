import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { connect, createSecureServer } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test } from "@jest/globals";
import { readTemporalCredentials } from "../../../infra/temporal/read-credentials.ts";
import { procFile, startAssay } from "../../support/command.ts";
import { freshDatabase } from "../../support/database.ts";
import { freshNamespace } from "../../support/namespace.ts";
import { temporalAddress } from "../../support/stack.ts";

const folder = mkdtempSync(join(tmpdir(), "assay-tls-"));
const file = (name) => join(folder, name);
const ACCESS = {
  TEMPORAL_API_KEY: "made-up-key",
  TEMPORAL_TLS_CLIENT_CERT_PATH: file("client.pem"),
  TEMPORAL_TLS_CLIENT_KEY_PATH: file("client.key"),
  TEMPORAL_TLS_SERVER_CA_CERT_PATH: file("ca.pem"),
  TEMPORAL_TLS_SERVER_NAME: "server.test",
};

function issue(name, ...flags) {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", `${name}.key`];
  const args = ["req", "-x509", ...key, "-out", `${name}.pem`, "-subj", `/CN=${name}`, "-days", "2", ...flags];
  execFileSync("openssl", args, { cwd: folder, stdio: "pipe" });
}

beforeAll(() => {
  issue("ca");
  for (const name of ["server", "client"]) {
    const extensions = ["-addext", `subjectAltName=DNS:${name}.test`, "-addext", "basicConstraints=CA:FALSE"];
    issue(name, "-CA", "ca.pem", "-CAkey", "ca.key", ...extensions);
  }
});
afterAll(() => rmSync(folder, { recursive: true }));

/** Ends TLS in front of the real Temporal, for clients with a certificate, and notes each call. */
async function startForwarder() {
  const calls = [];
  const upstream = connect(`http://${temporalAddress}`);
  const [key, cert, ca] = ["server.key", "server.pem", "ca.pem"].map((name) => readFileSync(file(name)));
  const server = createSecureServer({ key, cert, ca, requestCert: true, rejectUnauthorized: true });
  server.on("stream", (stream, headers) => {
    calls.push({ method: headers[":path"].split("/").at(-1), authorization: headers.authorization });
    const onward = upstream.request({ ...headers, ":scheme": "http" }).on("error", () => stream.close());
    stream.on("error", () => {}).on("close", () => onward.close(8));
    stream.pipe(onward);
    let trailers = {};
    onward.on("trailers", (sent) => {
      trailers = sent;
    });
    onward.on("response", (answer) => {
      if (stream.destroyed) return;
      if ("grpc-status" in answer) return stream.respond(answer, { endStream: true });
      stream.respond(answer, { waitForTrailers: true });
      onward.pipe(stream.on("wantTrailers", () => stream.sendTrailers(trailers)));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  function close() {
    server.close();
    upstream.destroy();
  }
  return { address: `127.0.0.1:${server.address().port}`, calls, close };
}

test("the client and the worker both use the certificate, the authority and the API key", async () => {
  const namespace = await freshNamespace();
  const [database, forwarder] = await Promise.all([freshDatabase(), startForwarder()]);
  const worker = startAssay(["worker"], {
    ...ACCESS,
    ASSAY_HOME: file("home"),
    ASSAY_PUBLIC_URL: "https://assay.example.com",
    ASSAY_MASTER_KEY: randomBytes(32).toString("base64"),
    DATABASE_URL: database.url,
    TEMPORAL_ADDRESS: forwarder.address,
    TEMPORAL_NAMESPACE: namespace,
  });
  try {
    while (!forwarder.calls.some(({ method }) => method === "PollActivityTaskQueue")) {
      expect(await Promise.race([worker.ended, sleep(50)])).toBeUndefined();
    }
    expect(forwarder.calls.map(({ method }) => method)).toContain("CreateSchedule");
    expect(new Set(forwarder.calls.map((call) => call.authorization))).toEqual(new Set(["Bearer made-up-key"]));
  } finally {
    if (procFile(worker.pid, "stat")) process.kill(worker.pid);
    await worker.ended;
    forwarder.close();
    await database.close();
  }
});

test.each([
  [{}, false],
  [{ TEMPORAL_TLS: "TRUE" }, true],
  [{ TEMPORAL_API_KEY: "key" }, true],
  [{ TEMPORAL_TLS_SERVER_NAME: "server.test" }, true],
  [{ TEMPORAL_API_KEY: "key", TEMPORAL_TLS: "false" }, false],
])("with %j, TLS is %s", (env, isOn) => {
  expect(Boolean(readTemporalCredentials(env).tls)).toBe(isOn);
});

test.each([
  [{ TEMPORAL_TLS: "yes" }, "TEMPORAL_TLS must be true or false"],
  [{ TEMPORAL_TLS_CLIENT_KEY_PATH: "" }, "Set both or neither"],
  [{ TEMPORAL_TLS_SERVER_CA_CERT_PATH: "/no/such.pem" }, "CA_CERT_PATH must be the path of a PEM file"],
  [{ TEMPORAL_TLS_CLIENT_CERT_PATH: "/dev/null" }, "another format"],
])("%j is refused", (env, message) => {
  expect(() => readTemporalCredentials({ ...ACCESS, ...env })).toThrow(message);
});
