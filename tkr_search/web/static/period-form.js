import { el, field, form } from "./dom.js";
import { changed, go } from "./routes.js";

export function dateFields({ since, until }) {
  return [
    field("From", el("input", { type: "date", name: "since", value: since })),
    field("To", el("input", { type: "date", name: "until", value: until })),
  ];
}

/** Narrows the whole view to some days. */
export function periodForm(dates, ...further) {
  const everything = changed({ since: null, until: null, at: null });
  return form("form.inline", (chosen) => go(changed({ ...chosen, at: null })),
    dateFields(dates),
    el("button", {}, "Apply"),
    (dates.since || dates.until) && el("a.button", { href: everything }, "All time"),
    further);
}
