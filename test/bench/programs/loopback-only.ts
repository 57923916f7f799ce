// Loaded before Portkey's gateway, which would listen on every interface and can be told to call any host.
import { Server, Socket } from "node:net";

const LOOPBACK = "127.0.0.1";
const { listen } = Server.prototype;
const { connect } = Socket.prototype;

Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, LOOPBACK, ...rest.filter((arg) => typeof arg === "function"));
};

Socket.prototype.connect = function (...args) {
  const [{ host }] = args.flat();
  if (host !== LOOPBACK) throw new Error(`Only ${LOOPBACK} may be called, not ${host}.`);
  return connect.apply(this, args);
};
