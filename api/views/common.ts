import { z } from "zod";
import type { Page } from "../../infra/db/lists/page.ts";

export const loginView = z.object({ login: z.string() });
export const timeView = z.iso.datetime();

export const listView = <Item extends z.ZodType>(item: Item) =>
  z.object({ items: z.array(item), next: z.string().nullable() });

export const byLogin = (login: string | null) => (login === null ? null : { login });

export function showPage<Row, Item>({ items, next }: Page<Row>, show: (row: Row) => Item): Page<Item> {
  return { items: items.map((row) => show(row)), next };
}
