import { fieldsOf, isObject, type JsonObject } from "../json.ts";
import { walk } from "./body.ts";
import { isSet } from "./fields.ts";
import { RequestRefusal } from "./routes.ts";

const STORED_INPUTS: unknown[] = ["item_reference", "container_upload", "compaction_trigger"];
const CARRIED_SOURCES: unknown[] = ["base64", "text", "content"];
const IMAGE_DATA = /^data:image\//i;

/**
 * Refuses input that the provider would have to fetch, and counts the inline media, whose bytes do not bound their tokens.
 * `files` are PDFs, other files, audio and video, for which no allowance is safe.
 */
export function checkInputs(body: JsonObject): { images: number; files: number } {
  if (Array.isArray(body.input) && body.input.some(isBareReference)) throw notCarried("item_reference");
  const media = { images: 0, files: 0 };
  walk(body, (node) => {
    const reference = referenceIn(node);
    if (reference) throw notCarried(reference);
    if ((fieldsOf(node.cache_control).ttl ?? "5m") !== "5m") {
      throw new RequestRefusal("`cache_control.ttl` must be 5m, because a longer cache is billed at a higher rate.");
    }
    const kind = mediaKind(node);
    if (kind) media[kind] += 1;
  });
  return media;
}

function notCarried(what: string): RequestRefusal {
  return new RequestRefusal(`The request refers to input that it does not carry (${what}). Send the content inline.`);
}

/** Responses takes an item with an id and no type as a reference. */
function isBareReference(item: unknown): boolean {
  return isObject(item) && isSet(item.id) && !isSet(item.type) && !isSet(item.role);
}

function referenceIn(node: JsonObject): string | undefined {
  if (STORED_INPUTS.includes(node.type)) return String(node.type);
  if (isObject(node.source) && !CARRIED_SOURCES.includes(node.source.type)) return "a source by URL or file id";
  if (isSet(fieldsOf(node.audio).id)) return "audio by id";
  if (isLink(node.file_data) || isLink(node.fileData)) return "file_data";
  return (
    ["file_id", "file_ids", "file_url"].find((field) => isSet(node[field])) ??
    ["image_url", "video_url", "audio_url"].find((field) => isSet(node[field]) && !/^data:/i.test(urlOf(node[field])))
  );
}

/** `file_data` is bare base64, which has no colon, or a data URL. OpenRouter also takes an address there. */
function isLink(value: unknown): boolean {
  return typeof value === "string" && value.includes(":") && !/^data:/i.test(value);
}

function urlOf(value: unknown): string {
  const url = isObject(value) ? value.url : value;
  return typeof url === "string" ? url : "";
}

function mediaKind(node: JsonObject): "images" | "files" | null {
  if (isSet(node.image_url)) return IMAGE_DATA.test(urlOf(node.image_url)) ? "images" : "files";
  if (fieldsOf(node.source).type === "base64") return node.type === "image" ? "images" : "files";
  if (node.type === "image_generation_call") return "images";
  const isFile = ["file_data", "fileData", "input_audio", "audio_url", "video_url"].some((field) => isSet(node[field]));
  return isFile ? "files" : null;
}
