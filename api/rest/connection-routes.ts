import {
  addConnection,
  connectionInput,
  credentialsInput,
  listConnections,
  replaceCredentials,
} from "../use-cases/connections.ts";
import { beginAppSetup, manifestInput } from "../use-cases/github-app.ts";
import { listView } from "../views/common.ts";
import { connectionView, manifestFormView } from "../views/connections.ts";
import { route } from "./route.ts";

export const connectionRoutes = [
  route("GET", "/connections", listConnections, {
    summary: "List connections to forges",
    response: listView(connectionView),
  }),
  route("POST", "/connections", addConnection, {
    summary: "Connect to a forge",
    body: connectionInput,
    response: connectionView,
    status: 201,
  }),
  route("PUT", "/connections/{id}/credentials", replaceCredentials, {
    summary: "Replace a connection's token or key",
    body: credentialsInput,
  }),
  route("POST", "/connections/github-manifest", beginAppSetup, {
    summary: "Get the form that creates a GitHub App (browser session only)",
    body: manifestInput,
    response: manifestFormView,
  }),
];
