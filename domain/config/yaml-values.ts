import { type Document, isAlias, isMap, isNode, isPair, isScalar, isSeq, type Pair, visit } from "yaml";
import { isObject } from "../json.ts";
import { storable } from "../markdown/characters.ts";

export const MAX_DEPTH = 20;
export const TOO_DEEP = `values are nested over ${MAX_DEPTH} deep, or an alias refers to itself`;
/** Limits on the document with every alias expanded. */
const MAX_VALUES = 20_000;
const MAX_CHARACTERS = 2_000_000;

/** What is wrong with a file, and at which character. */
export class YamlError extends Error {
  constructor(
    message: string,
    readonly offset: number,
  ) {
    super(message);
  }
}

const errorAt = (node: unknown, message: string) => new YamlError(message, (isNode(node) && node.range?.[0]) || 0);

/**
 * A document as plain values. Blank text is null, and a key with nothing after it means the same as leaving it out.
 * The library's `toJS` is not used, because it searches the whole document for each alias.
 */
export function plainValues(document: Document): unknown {
  const targets = aliasTargets(document);
  const room = { values: MAX_VALUES, characters: MAX_CHARACTERS };

  function read(given: unknown, depth: number): unknown {
    const node = isAlias(given) ? targets.get(given) : given;
    const value = isScalar(node) ? node.value : null;
    room.characters -= typeof value === "string" ? value.length : 0;
    if (--room.values < 0 || room.characters < 0)
      throw errorAt(given, "the file is too long with its aliases written out. Use fewer");
    if (depth > MAX_DEPTH) throw errorAt(given, TOO_DEEP);
    if (isSeq(node)) return node.items.map((item) => read(item, depth + 1));
    if (isMap(node) || isPair(node)) return readPairs(isMap(node) ? node.items : [node], depth + 1);
    if (typeof value === "string") return storable(value).trim() || null;
    return typeof value === "object" && isScalar(node) && value !== null ? node.source : value;
  }

  function readPairs(pairs: Pair[], depth: number): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    const own = new Set<string>();
    for (const pair of pairs) {
      const [key, value] = [read(pair.key, depth), read(pair.value, depth)];
      // The parser gives the merge key, `<<`, as a symbol.
      if (typeof key === "symbol") {
        for (const source of [value].flat()) {
          if (!isObject(source)) throw errorAt(pair.key, "only keys can be merged with <<");
          for (const [name, item] of Object.entries(source)) if (!entries.has(name)) entries.set(name, item);
        }
        continue;
      }
      const name = typeof key === "object" && key !== null ? "(a list or a map)" : String(key ?? "");
      if (own.has(name) && isScalar(pair.key)) throw errorAt(pair.key, "Map keys must be unique");
      own.add(name);
      entries.set(name, value);
    }
    return Object.fromEntries([...entries].filter(([, value]) => value !== null));
  }

  return read(document.contents, 0);
}

/** Each alias stands for the last node before it that has its anchor. */
function aliasTargets(document: Document): Map<unknown, unknown> {
  const anchored = new Map<string, unknown>();
  const targets = new Map<unknown, unknown>();
  visit(document, {
    Node(_, node, above) {
      if (above.length > 2 * MAX_DEPTH + 1) throw errorAt(node, TOO_DEEP);
      if (!isAlias(node)) {
        if (node.anchor) anchored.set(node.anchor, node);
      } else if (anchored.has(node.source)) targets.set(node, anchored.get(node.source));
      else throw errorAt(node, "an alias comes before its anchor");
    },
  });
  return targets;
}
