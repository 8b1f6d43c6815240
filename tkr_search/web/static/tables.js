// Counts as tables: a list of values with their bars, and a cross-table.

import { el } from "./dom.js";
import { number, percent, periodOf } from "./format.js";

const share = (part) => (part > 0 && part < 0.0005 ? "<0.1%" : percent(part, 1));
const nameOf = (value) => [value].flat().map((each) => periodOf(String(each))?.name ?? String(each)).join(" · ");
const linked = (href, ...content) => (href ? el("a", { href }, content) : content);
const cell = (...content) => el("td", {}, content);
const heads = (labels) => el("thead", {}, el("tr", {}, labels.map((label) => el("th", { scope: "col" }, label))));

/** It scrolls by itself where it is too wide, so it takes the keyboard's focus. */
const scrolling = (table) => el("div.scrolling", { tabindex: 0, role: "group", "aria-label": "Counts" }, table);

/** `link` takes a value, and gives the address of its posts if they can be selected. */
export function countTable(counts, { label = "", link = () => null } = {}) {
  const hasSums = counts.some(({ sum }) => sum !== undefined);
  const hasShares = counts.some(({ share: part }) => part > 0 && part < 1); // each side of a comparison is all of itself
  const largest = Math.max(...counts.map(({ posts, sum }) => sum ?? posts));
  const rows = counts.map(({ value, posts, share: part, sum }) => {
    const bar = el("span.bar");
    bar.style.width = `${largest > 0 ? (100 * Math.max(sum ?? posts, 0)) / largest : 0}%`;
    return el("tr", {}, el("th", { scope: "row", dir: "auto" }, linked(link(value), nameOf(value))),
      el("td.track", {}, bar), hasSums && cell(el("strong", {}, number(sum ?? 0))), cell(number(posts)), hasShares && cell(share(part)));
  });
  return scrolling(el(hasSums ? "table.counts.sums" : "table.counts", {},
    heads([label, "", ...(hasSums ? ["Sum"] : []), "Posts", ...(hasShares ? ["Share"] : [])]), el("tbody", {}, rows)));
}

/** `rows` and `columns` are the tallies by each value alone. `base` is what a share is of: "all", "row" or "column". */
export function crossTable(tally, rows, columns, { label, base, link }) {
  const cells = new Map(tally.counts.map((each) => [JSON.stringify(each.value), each]));
  const isWhole = tally.counts.length === tally.values;
  const whole = (row, column) => ({ row: row?.posts, column: column?.posts })[base] ?? tally.posts;
  const pairs = rows.counts.flatMap((row) => columns.counts.map((column) => [row, column]));
  const partOf = ([row, column]) => (cells.get(JSON.stringify([row.value, column.value]))?.posts ?? 0) / whole(row, column);
  const largest = Math.max(...pairs.map(partOf));
  const numbers = ({ posts, sum }, of, href) =>
    [linked(href, number(posts)), el("small", {}, share(posts / of)), sum !== undefined && el("small", {}, `Σ ${number(sum)}`)];

  function inner(row, column) {
    const found = cells.get(JSON.stringify([row.value, column.value]));
    if (!found) return isWhole ? el("td.muted", {}, "0") : el("td.muted", { title: "Not among the cells that were fetched" }, "?");
    const node = cell(numbers(found, whole(row, column), link([row.value, column.value])));
    node.style.setProperty("--heat", `${(45 * partOf([row, column])) / largest}%`);
    return node;
  }
  const margin = (count, row, column) => el("td.margin", {}, numbers(count, whole(row, column), link([row?.value, column?.value])));
  return scrolling(el("table.counts.cross", {},
    heads([label, ...columns.counts.map(({ value }) => nameOf(value)), "All"]),
    el("tbody", {}, rows.counts.map((row) => el("tr", {},
      el("th", { scope: "row", dir: "auto" }, nameOf(row.value)), columns.counts.map((column) => inner(row, column)), margin(row, row)))),
    el("tfoot", {}, el("tr", {}, el("th", { scope: "row" }, "All"),
      columns.counts.map((column) => margin(column, undefined, column)), margin({ posts: tally.posts, sum: tally.sum ?? undefined })))));
}
