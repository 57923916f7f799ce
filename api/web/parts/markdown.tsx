import type { Nodes, Parents, Root } from "mdast";
import { type ComponentChildren, createContext, h } from "preact";
import { useContext } from "preact/hooks";
import { MAX_PARSE_COST, parseCost, parseMarkdown } from "../../../domain/markdown/parse.ts";

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  emphasis: "em",
  strong: "strong",
  delete: "del",
  blockquote: "blockquote",
  listItem: "li",
  tableRow: "tr",
  tableCell: "td",
  code: "pre",
  inlineCode: "code",
  break: "br",
  thematicBreak: "hr",
};

/** The parsing budget that all Markdown on a page shares. Text beyond it is shown unparsed. */
const MAX_PAGE_COST = 2 * MAX_PARSE_COST;
/** One line of words, with no markup and no bare link. */
const PLAIN = /^\p{L}(?!.*(?:www\.|:\/\/))[^\n\r*_~`[<&\\@]*$/iu;

const Budget = createContext<{ room: number } | null>(null);

export function MarkdownBudget({ children }: { children: ComponentChildren }) {
  return <Budget.Provider value={{ room: MAX_PAGE_COST }}>{children}</Budget.Provider>;
}

function useParsed(text: string): Root | null {
  const budget = useContext(Budget) ?? { room: MAX_PAGE_COST };
  if (PLAIN.test(text))
    return { type: "root", children: [{ type: "paragraph", children: [{ type: "text", value: text }] }] };
  const cost = parseCost(text);
  if (cost > Math.min(budget.room, MAX_PARSE_COST)) return null;
  budget.room -= cost;
  return parseMarkdown(text);
}

const inside = (node: Parents) => node.children.map(render);

function render(node: Nodes): ComponentChildren {
  switch (node.type) {
    case "heading":
      // A heading in someone's text must not change the page's outline.
      return (
        <p class="title">
          <strong>{inside(node)}</strong>
        </p>
      );
    case "list":
      return node.ordered ? <ol start={node.start ?? 1}>{inside(node)}</ol> : <ul>{inside(node)}</ul>;
    case "table":
      return (
        <table>
          <tbody>{inside(node)}</tbody>
        </table>
      );
    case "link":
      return /^https?:\/\//i.test(node.url) ? (
        <a href={node.url} rel="nofollow noreferrer">
          {inside(node)}
        </a>
      ) : (
        inside(node)
      );
    case "image":
    case "imageReference":
      return node.alt;
    default: {
      const content = "children" in node ? inside(node) : "value" in node && node.value;
      const tag = TAGS[node.type];
      return tag ? h(tag, null, content) : content;
    }
  }
}

/** HTML stays text, and no image is loaded. */
export function Markdown({ text }: { text: string }) {
  const root = useParsed(text);
  return <div class="prose">{root ? render(root) : <pre>{text}</pre>}</div>;
}

/** For a title, which stands inside another element. */
export function InlineMarkdown({ text }: { text: string }) {
  const [first, ...rest] = useParsed(text)?.children ?? [];
  if (first?.type !== "paragraph" || rest.length > 0) return <>{text}</>;
  return <>{first.children.map((node) => (node.type === "link" ? inside(node) : render(node)))}</>;
}
