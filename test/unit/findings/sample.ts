import { findingPlacer } from "../../../domain/findings/place.ts";

export const AWKWARD_PATH = 'Ávila/pay "v2".py';

const file = (path, status, hunks, oldPath = null) => ({ path, oldPath, status, notes: [], hunks });
const hunk = (oldStart, newStart, ...lines) => {
  const without = (sign) => lines.filter((line) => !line.startsWith(sign)).length;
  return { oldStart, oldCount: without("+"), newStart, newCount: without("-"), lines };
};

const files = [
  file(
    "src/math.js",
    "renamed",
    [
      hunk(1, 1, " function add(a, b) {", "-  return a + b;", "+  log(a);", "+  return a - b;", " }"),
      hunk(20, 21, " end();", "-check();", "-close();"),
    ],
    "src/old.js",
  ),
  file(AWKWARD_PATH, "added", [hunk(0, 1, "+def pay():", "+\tcharge()")]),
  file("gone.js", "deleted", [hunk(1, 0, "-guard();")]),
];

export function proved(evidence = {}, fields = {}) {
  const reproduced = {
    status: "reproduced",
    reason: "It failed twice, and passed on the merge base.",
    command: "node proof.js",
    files: { "proof.js": "check(add(2, 1), 3);\n" },
    expect: "got 1",
    output: "expected 3, got 1",
    control: "base",
  };
  return { ...placed(), ...fields, evidence: { ...reproduced, ...evidence } };
}

export function placed(fields = {}) {
  const candidate = {
    id: null,
    path: "src/math.js",
    line: 3,
    startLine: null,
    side: null,
    severity: "blocking",
    title: "Subtracts",
    body: "Wrong sign.",
    suggestion: null,
  };
  return { ...findingPlacer(files, 1)({ ...candidate, ...fields }), id: "F1", state: "open", commentId: null };
}
