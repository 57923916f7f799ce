import { readFileSync } from "node:fs";
import type { TLSConfig } from "@temporalio/client";
import { messageOf, UserError } from "../../domain/errors.ts";
import { variable } from "../config/read-config.ts";

/** In the form that both the client's connection and the worker's take. */
export interface TemporalCredentials {
  tls?: TLSConfig | boolean;
  apiKey?: string;
}

const CERTIFICATE = "TEMPORAL_TLS_CLIENT_CERT_PATH";
const KEY = "TEMPORAL_TLS_CLIENT_KEY_PATH";

function readPem(env: NodeJS.ProcessEnv, name: string): Buffer | undefined {
  const path = variable(env, name);
  if (path === null) return undefined;
  try {
    const pem = readFileSync(path);
    if (!pem.includes("-----BEGIN ")) throw new Error("it is in another format");
    return pem;
  } catch (error) {
    throw new UserError(`${name} must be the path of a PEM file (${messageOf(error)}).`);
  }
}

function readTlsFlag(env: NodeJS.ProcessEnv): boolean | undefined {
  const text = variable(env, "TEMPORAL_TLS");
  if (text === null) return undefined;
  if (/^(true|false|1|0)$/i.test(text)) return /^(true|1)$/i.test(text);
  throw new UserError("TEMPORAL_TLS must be true or false.");
}

/** A key or any TLS setting turns TLS on, unless TEMPORAL_TLS says otherwise. */
export function readTemporalCredentials(env: NodeJS.ProcessEnv): TemporalCredentials {
  const apiKey = variable(env, "TEMPORAL_API_KEY") ?? undefined;
  const [crt, key] = [readPem(env, CERTIFICATE), readPem(env, KEY)];
  if (!crt !== !key) throw new UserError(`${CERTIFICATE} and ${KEY} go together. Set both or neither.`);
  const tls: TLSConfig = {
    clientCertPair: crt && key && { crt, key },
    serverRootCACertificate: readPem(env, "TEMPORAL_TLS_SERVER_CA_CERT_PATH"),
    serverNameOverride: variable(env, "TEMPORAL_TLS_SERVER_NAME") ?? undefined,
  };
  const isOn = readTlsFlag(env) ?? [apiKey, ...Object.values(tls)].some(Boolean);
  return { tls: isOn && tls, apiKey };
}
