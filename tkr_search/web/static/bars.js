import { el } from "./dom.js";

/** Each row has a `label`, a `size` and a `note`, and perhaps an `href` and a `title`. */
export function bars(rows) {
  const largest = Math.max(...rows.map((row) => row.size));
  return el("ol.bars", {}, rows.map(({ label, size, note, href, title }) => {
    const bar = el("span.bar");
    bar.style.width = `${largest > 0 ? (100 * Math.max(size, 0)) / largest : 0}%`;
    return el("li", {}, el(href ? "a.row" : "div.row", { href, title, "data-label": label },
      el("span.label", {}, label), el("span.track", {}, bar), el("span.note", {}, note)));
  }));
}
