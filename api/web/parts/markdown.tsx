import type { Nodes, Parents } from "mdast";
import { type ComponentChildren, h } from "preact";
import { parseMarkdown } from "../../../domain/markdown/parse.ts";

const TAGS: Partial<Record<Nodes["type"], string>> = {
  paragraph: "p",
  emphasis: "em",
  strong: "strong",
  delete: "del",
  blockquote: "blockquote",
  listItem: "li",
  tableRow: "tr",
  tableCell: "td",
};

const inside = (node: Parents) => node.children.map(render);

function render(node: Nodes): ComponentChildren {
  switch (node.type) {
    case "code":
      return <pre>{node.value}</pre>;
    case "inlineCode":
      return <code>{node.value}</code>;
    case "break":
      return <br />;
    case "thematicBreak":
      return <hr />;
    case "heading":
      // The page's outline is not the writer's to change.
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
      if (!("children" in node)) return "value" in node ? node.value : null;
      const tag = TAGS[node.type];
      return tag ? h(tag, null, inside(node)) : inside(node);
    }
  }
}

/** HTML stays text, and no image is loaded. */
export function Markdown({ text }: { text: string }) {
  const root = parseMarkdown(text);
  return <div class="prose">{root ? render(root) : <pre>{text}</pre>}</div>;
}

/** For a title, which stands inside another element. */
export function InlineMarkdown({ text }: { text: string }) {
  const [first, ...rest] = parseMarkdown(text)?.children ?? [];
  if (first?.type !== "paragraph" || rest.length > 0) return <>{text}</>;
  return <>{first.children.map((node) => (node.type === "link" ? inside(node) : render(node)))}</>;
}
