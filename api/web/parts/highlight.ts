import type { BundledLanguage } from "shiki";

export interface Token {
  text: string;
  /** A class of the stylesheet, since the content security policy allows no inline style. */
  kind?: string;
}

const LONGEST_LINE = 500;
const LANGUAGES: Record<string, string> = {
  h: "c",
  cc: "cpp",
  hpp: "cpp",
  htm: "html",
  svg: "xml",
  ex: "elixir",
  pl: "perl",
};

async function load() {
  const { bundledLanguages, createCssVariablesTheme, createHighlighter } = await import("shiki");
  const theme = createCssVariablesTheme();
  const knows = (name: string): name is BundledLanguage => Object.hasOwn(bundledLanguages, name);
  return { knows, theme, highlighter: await createHighlighter({ themes: [theme], langs: [] }) };
}

let loading: ReturnType<typeof load> | undefined;

/** The tokens of each line. Shiki and each grammar load on first use. */
export async function highlight(path: string, lines: string[]): Promise<Token[][]> {
  loading ??= load();
  const { knows, theme, highlighter } = await loading;
  const ending = path.split(/[./]/).at(-1)?.toLowerCase() ?? "";
  const lang = Object.hasOwn(LANGUAGES, ending) ? String(LANGUAGES[ending]) : ending;
  if (!knows(lang)) return lines.map((text) => [{ text }]);
  if (!highlighter.getLoadedLanguages().includes(lang)) await highlighter.loadLanguage(lang);
  return highlighter
    .codeToTokensBase(lines.join("\n"), { lang, theme, tokenizeMaxLineLength: LONGEST_LINE })
    .map((line) =>
      line.map(({ content, color }) => ({ text: content, kind: /token-([a-z]+)/.exec(color ?? "")?.[1] })),
    );
}
