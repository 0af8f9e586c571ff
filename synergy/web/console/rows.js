// A source's query, and the rows that it gives.
import { call } from "./api.js";
import { count, h, load, table } from "./dom.js";

/** `path` is the run's. */
export function queryAndRows(source, path) {
  if (!source.query) return null;
  const heading = (name) => h("h3", null, name);
  const query = [heading("Query"), h("pre", null, source.query)];
  if (source.kind !== "table") return query;
  const rows = h("div");
  load(rows, "the rows", async () => {
    const { columns, rows, cut } = await call(`${path}/sources/${source.id}/rows`);
    return [table("Rows", columns, rows), h("small", null, cut && "The first ", count(rows.length, "row"))];
  });
  return [query, heading("Rows"), rows];
}
