import { describe, expect, test } from "@jest/globals";
import fc from "fast-check";
import iconv from "iconv-lite";
import { damagesEncoding, decodeText } from "../../domain/diff/text.ts";

const CODE = "function total(items) {\n  return items.reduce((sum, item) => sum + item.price, 0);\n}\n".repeat(40);

describe("reading text", () => {
  test.each([
    ["shift_jis", "合計金額を表示する"],
    ["euc-jp", "権限を確認する"],
    ["gbk", "管理员"],
    ["big5", "檢查使用者權限"],
    ["euc-kr", "관리자 권한 확인"],
    ["windows-1251", "админ"],
    ["windows-1252", "Prüfe 5 €"],
    ["windows-1252", "Déjà vu, à côté de la forêt"],
    ["windows-1252", "Città è già più"],
    ["windows-1250", "Uložit změny"],
    ["windows-1251", "Ошибка SQLзапроса"],
    ["utf-16le", "админ"],
  ])("one line of %s in a long source file", (encoding, words) => {
    const text = `${CODE}const role = "${words}";\n${CODE}`;
    expect(decodeText(iconv.encode(text, encoding)).text).toBe(text);
  });

  test.each(["utf-16le", "utf-16be"])("%s with no zero byte", (encoding) => {
    const bytes = iconv.encode("\ufeff金额必须使用整数", encoding);
    expect(bytes.includes(0)).toBe(false);
    expect(decodeText(bytes)).toEqual({ text: "金额必须使用整数", encoding });
  });

  test("a word of Cyrillic in UTF-16 is not taken for a script behind the mark", () => {
    expect(decodeText(iconv.encode("\ufeffРоль", "utf-16le")).text).toBe("Роль");
  });

  test("any bytes are read as text or as data, and never throw", () => {
    const marks = fc.constantFrom("", "efbbbf", "fffe", "feff", "fffe0000", "2b2f7638", "1b2442");
    for (const [mark, bytes] of fc.sample(fc.tuple(marks, fc.uint8Array({ maxLength: 40 })), { seed: 1, numRuns: 200 }))
      expect(decodeText(Buffer.concat([Buffer.from(mark, "hex"), bytes]))?.text ?? "").not.toContain("\0");
  });
});

describe("an edit's damage to an encoding", () => {
  const OLD = '// Проверка прав\nrole = "админ";\n';
  const NEW = OLD.replace("админ", "гость");
  const [legacy, wide] = ["windows-1251", "utf-16"].map((encoding) => (text) => iconv.encode(text, encoding));

  test.each([
    ["the same encoding", legacy(OLD), legacy(NEW), false],
    ["the last Cyrillic removed", legacy(OLD), legacy("role = 1;\n"), false],
    ["UTF-16 kept", wide(OLD), wide(NEW), false],
    ["UTF-8 added to ASCII", Buffer.from("a\n"), Buffer.from(NEW), false],
    ["saved as UTF-8", legacy(OLD), Buffer.from(NEW), true],
    ["read as UTF-8 and saved", legacy(OLD), Buffer.from(legacy(OLD).toString()), true],
    ["a line of UTF-8 added", legacy(OLD), Buffer.concat([legacy(OLD), Buffer.from("// гость\n")]), true],
    ["UTF-16 saved as UTF-8", wide(OLD), Buffer.from(NEW), true],
    ["UTF-8 saved as Windows-1251", Buffer.from(OLD), legacy(NEW), true],
  ])("%s", (_, before, after, isDamaged) => {
    expect(damagesEncoding(before, after)).toBe(isDamaged);
  });
});
