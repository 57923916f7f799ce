import { InterceptingCall, type Interceptor, Metadata, type NextCall, status } from "@grpc/grpc-js";
import {
  Connection,
  type ConnectionOptions,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
} from "@temporalio/client";

const CLOSED = "The connection to Temporal is closed";

const ignore = () => {};

/** Takes the place of a call on a closed channel, and ends with a status that is not retried. */
const cancelledCall: ReturnType<NextCall> = {
  start(_metadata, listener) {
    queueMicrotask(() => {
      listener?.onReceiveMessage?.(null);
      listener?.onReceiveStatus?.({ code: status.CANCELLED, details: CLOSED, metadata: new Metadata() });
    });
  },
  cancelWithStatus: ignore,
  sendMessage: ignore,
  sendMessageWithContext: ignore,
  startRead: ignore,
  halfClose: ignore,
  getPeer: () => "closed",
  getAuthContext: () => null,
};

/**
 * Connects at the first call, and may be closed with calls under way. Left to itself, the SDK repeats a failed call
 * from a timer, where a closed channel's error is uncaught and ends the process.
 */
export function temporalConnection(options: Omit<ConnectionOptions, "interceptors">): Connection {
  let isClosed = false;
  const unlessClosed: Interceptor = (call, next) => new InterceptingCall(isClosed ? cancelledCall : next(call));
  const connection = Connection.lazy({
    ...options,
    interceptors: [makeGrpcRetryInterceptor(defaultGrpcRetryOptions()), unlessClosed],
  });
  const close = connection.close.bind(connection);
  connection.close = () => {
    isClosed = true;
    return close();
  };
  return connection;
}
