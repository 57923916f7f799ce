import { once } from "node:events";
import { constants, createServer } from "node:http2";
import { afterEach } from "@jest/globals";
import { openTemporal } from "../../app/open-services.ts";

/** Gives a way to connect to a gRPC server whose calls wait for the test to end them. */
export function useHeldTemporal() {
  const stops = [];
  afterEach(() => Promise.all(stops.splice(0).map((stop) => stop())));

  return async () => {
    const server = createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    const temporal = openTemporal({ address: `127.0.0.1:${server.address().port}`, namespace: "any" });
    stops.push(
      () => temporal.connection.close(),
      () => void server.close(),
    );
    async function nextCall() {
      const [stream] = await once(server, "stream");
      return (ending: number | "reset") => {
        stream.resume();
        if (ending === "reset") stream.close(constants.NGHTTP2_CANCEL);
        else stream.respond({ "content-type": "application/grpc", "grpc-status": ending }, { endStream: true });
        return once(stream, "close");
      };
    }
    return { temporal, nextCall };
  };
}
