import { expect, test } from "@jest/globals";
import { withoutSecrets } from "../../../domain/analyzers/without-secrets.ts";

const GITHUB = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const OWN = `assay_${"Zx9-Qw8_Er7".repeat(4).slice(0, 43)}`;

test("keys that were pasted into any text are redacted, and the rest stays", async () => {
  const after = {
    reason: `We revoked ${GITHUB} already`,
    notes: [{ text: `"${OWN}"\nis old` }],
    limit: 5,
    model: null,
  };
  expect(await withoutSecrets({ actor: "ana", after })).toEqual({
    actor: "ana",
    after: {
      reason: "We revoked [redacted] already",
      notes: [{ text: '"[redacted]"\nis old' }],
      limit: 5,
      model: null,
    },
  });
});

test("an address loses its password", async () => {
  const { url } = await withoutSecrets({ url: "https://deploy:s3cr3t-Pa55w0rd@git.acme.io/shop.git" });
  expect(url).toContain("[redacted]");
  expect(url).not.toContain("s3cr3t");
});

test("commits and ids stay, and what PostgreSQL would refuse is replaced", async () => {
  const plain = { sha: "0a1b2c3d4e5f60718293a4b5c6d7e8f901234567", id: "7d444840-9dc0-11d1-b245-5ffdce74fad2" };
  expect(await withoutSecrets({ ...plain, name: "a\0b" })).toEqual({ ...plain, name: "a\ufffdb" });
});
