import { z } from "zod";
import { parseJson } from "../../../domain/json.ts";
import { keyOf, withMarker } from "../comment-body.ts";

const RESOLVED = "**✓ Resolved**\n\n";
const Keys = z.tuple([z.string(), z.string()], z.string());

/** Our inline comment. It also holds our replies and says when it is resolved, since the API can do neither. */
interface ThreadText {
  reviewKey: string;
  key: string;
  replyKeys: string[];
  resolved: boolean;
  text: string;
}

export function writeThread({ reviewKey, key, replyKeys, resolved, text }: ThreadText): string {
  return withMarker(`${resolved ? RESOLVED : ""}${text}`, JSON.stringify([reviewKey, key, ...replyKeys]));
}

export function readThread(body: string): ThreadText | null {
  const keys = Keys.safeParse(parseJson(keyOf(body) ?? "")).data;
  if (!keys) return null;
  const [reviewKey, key, ...replyKeys] = keys;
  const resolved = body.startsWith(RESOLVED);
  const text = body.slice(resolved ? RESOLVED.length : 0, body.lastIndexOf("<!--")).trimEnd();
  return { reviewKey, key, replyKeys, resolved, text };
}
