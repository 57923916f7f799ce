import { connect } from "node:http2";

const TIMEOUT_MS = 2_000;

/**
 * Whether a Temporal server at that address describes the namespace, whose name must be under 126 bytes.
 * The one gRPC call is written out, since loading the SDK takes longer than the server's whole start.
 */
export function hasNamespace(address: string, namespace: string): Promise<boolean> {
  const name = Buffer.from(namespace);
  const frameHeader = [0, 0, 0, 0, name.length + 2];
  const firstField = [0x0a, name.length, ...name];
  return new Promise((resolve) => {
    const session = connect(`http://${address}`);
    const finish = (found: boolean) => {
      session.destroy();
      resolve(found);
    };
    session.on("error", () => finish(false)).setTimeout(TIMEOUT_MS, () => finish(false));
    session
      .request({
        ":method": "POST",
        ":path": "/temporal.api.workflowservice.v1.WorkflowService/DescribeNamespace",
        "content-type": "application/grpc",
        te: "trailers",
      })
      .on("trailers", (trailers) => finish(trailers["grpc-status"] === "0"))
      .on("error", () => finish(false))
      .on("close", () => finish(false))
      .resume()
      .end(Buffer.from([...frameHeader, ...firstField]));
  });
}
