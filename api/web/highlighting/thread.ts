// Runs in a worker thread, since a grammar's regular expressions can take any time over a line.
import { parentPort } from "node:worker_threads";
import { type BundledLanguage, bundledLanguages, createCssVariablesTheme, createHighlighter } from "shiki";
import type { Job, Token } from "./highlighter.ts";

/** The time of many grammars grows with the square of a line's length. */
const MAX_LINE_CHARACTERS = 300;
const LANGUAGES: Record<string, string> = {
  h: "c",
  cc: "cpp",
  hpp: "cpp",
  htm: "html",
  svg: "xml",
  ex: "elixir",
  pl: "perl",
};

const theme = createCssVariablesTheme();
const highlighter = await createHighlighter({ themes: [theme], langs: [] });
const isKnown = (name: string): name is BundledLanguage => Object.hasOwn(bundledLanguages, name);

/** Each grammar loads on first use. */
async function tokensOf({ extension, lines }: Job): Promise<Token[][]> {
  const lang = Object.hasOwn(LANGUAGES, extension) ? String(LANGUAGES[extension]) : extension;
  if (!isKnown(lang)) return [];
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(lang);
  return highlighter
    .codeToTokensBase(lines.join("\n"), { lang, theme, tokenizeMaxLineLength: MAX_LINE_CHARACTERS })
    .map((line) =>
      line.map(({ content, color }) => ({ text: content, kind: /token-([a-z]+)/.exec(color ?? "")?.[1] })),
    );
}

parentPort?.on("message", async (job: Job) => parentPort?.postMessage(await tokensOf(job)));
