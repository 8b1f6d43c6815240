import { el } from "./dom.js";

/** Each row has a `label`, a `size` and a `note`, perhaps a `title`, and an `href` or a `key` for `markChosen`. */
export function bars(rows) {
  const largest = Math.max(...rows.map((row) => row.size));
  return el("ol.bars", {}, rows.map(({ label, size, note, href, title, key }) => {
    const bar = el("span.bar");
    bar.style.width = `${largest > 0 ? (100 * Math.max(size, 0)) / largest : 0}%`;
    return el("li", {}, el(href || key ? "a.row" : "div.row", { href, title, "data-key": key },
      el("span.label", {}, label), el("span.track", {}, bar), el("span.note", {}, note)));
  }));
}

/** Makes each row a switch: `link` takes its key, or null for the row that is `chosen`. */
export function markChosen(node, chosen, link) {
  for (const row of node.querySelectorAll("a[data-key]")) {
    row.setAttribute("aria-current", row.dataset.key === chosen);
    row.href = link(row.dataset.key === chosen ? null : row.dataset.key);
  }
}
