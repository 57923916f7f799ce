import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";
import { visit } from "unist-util-visit";

export const parse = (text) => fromMarkdown(text, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] });

const PIECES = [
  ..."\n\n\n\r\t   `\\*_[]()<>|!@/#x\0\x1b\u202e\ufeff😀",
  ..."\n\n,```,~~~,    ,> ,- ,1. ,\ud800,suggestion,```suggestion\n,/merge,@all,&#64;,&commat;,&#x202e;".split(","),
  ..."<img src=x>,<!--,-->,<div,![a],(https://a.test/b),(javascript:x),[a]: ,[a],<javascript:x>,www.a.test,\n|-|-|\n".split(
    ",",
  ),
];
export const hostileText = fc
  .array(fc.constantFrom(...PIECES), { maxLength: 30, size: "max" })
  .map((pieces) => pieces.join(""));

/** All that a forge would act on, as read by a parser with nothing turned off. */
export function hazards(markdown) {
  const found = [...(markdown.match(/[^\P{Cc}\n\t]|[\p{Bidi_Control}\p{Cs}]/gu) ?? [])];
  const codeLines = new Set();
  visit(parse(markdown), (node, _, parent) => {
    if (["html", "image", "imageReference"].includes(node.type)) found.push(node.type);
    if (/^javascript:/i.test(node.url ?? "")) found.push(node.url);
    if (node.type === "text" && parent.type !== "link" && /(?<!\w)@\w|\p{Bidi_Control}/u.test(node.value))
      found.push(node.value);
    if (node.type !== "code") return;
    if (node.lang?.startsWith("suggestion")) found.push("suggestion");
    for (let line = node.position.start.line; line <= node.position.end.line; line++) codeLines.add(line);
  });
  return [
    ...found,
    ...markdown.split("\n").filter((line, index) => !codeLines.has(index + 1) && /^[\s>-]*\/[a-z]/.test(line)),
  ];
}
