// From a random sample that the user labels to each label's share of the selection.

import { upload } from "./api.js";
import { bringIntoView, card, copyable, el, field, fill, form } from "./dom.js";
import { choice, fieldNames } from "./filters.js";
import { counted, number, percent } from "./format.js";
import { Panel, downloadButton } from "./panel.js";

const [SAMPLE, LARGEST_SAMPLE] = [300, 10_000];

function sampleCard(selection, size) {
  const whole = (name, value, min, max) => el("input", { name, type: "number", value, min, max, required: true });
  const chosen = () => ({ ...selection, ...Object.fromEntries(new FormData(fields)), format: "csv" });
  const [button, problem] = downloadButton("Download the sheet", "sample", chosen, "sample.csv");
  const fields = form("form.stack.filters", () => button.click(),
    el("div.inline", {}, field("Posts", whole("n", Math.max(1, Math.min(SAMPLE, size.posts)), 1, LARGEST_SAMPLE)), field("Seed", whole("seed", 0, 0))),
    el("div.inline", {}, button, problem));
  return card("1. Draw a sample",
    el("p.hint", {}, `A random sample of these ${counted(size.posts, "post")}. Write a label for each in the sheet’s label column, and save it. `,
      "The same seed draws the same posts."),
    fields);
}

function interval({ value, share, low, high, labelled }) {
  const [range, point] = [el("span.range"), el("span.point")];
  Object.assign(range.style, { left: `${100 * low}%`, width: `${100 * (high - low)}%` });
  point.style.left = `${100 * share}%`;
  return el("tr", {}, el("th", { scope: "row", dir: "auto" }, value), el("td.track", {}, el("span.scale", {}, range, point)),
    [el("strong", {}, percent(share, 1)), `${percent(low, 1)} to ${percent(high, 1)}`, number(labelled)].map((each) => el("td", {}, each)));
}

function estimateCard({ posts, labelled, estimates, methods, note }) {
  const heads = ["Label", "", "Share", "95% interval", "Labelled"].map((label) => el("th", { scope: "col" }, label));
  return card("Estimated shares",
    el("p.hint", {}, `Of ${counted(posts, "post")}, from ${number(labelled)} labelled.`),
    note && el("p.hint.problem", {}, note),
    el("div.scrolling", {}, el("table.counts.estimates", {}, el("thead", {}, el("tr", {}, heads)), el("tbody", {}, estimates.map(interval)))),
    el("h3", {}, "For a methods section"), copyable("p", methods));
}

export function estimateTab({ selection, size }, left) {
  const [result, classifier] = [new Panel(left), el("div.field", { hidden: true })];
  result.node.setAttribute("aria-live", "polite");
  fieldNames().then((names) => {
    const options = [["", "none"], ...names.map((name) => [name, name])];
    fill(classifier, field("Classifier’s field", choice("predicted", options))).hidden = !names.length;
  });
  async function submit({ sheet, ...options }) {
    await result.load(async (signal) => estimateCard(await upload("estimate/sheet", { ...selection, ...options, name: sheet.name }, sheet, signal)));
    bringIntoView(result.node);
  }
  const labels = card("2. Bring it back",
    el("p.hint", {}, "Each label gets its share of all these posts. A classifier’s stored labels narrow the intervals, without lending them its bias."),
    form("form.stack.filters", submit,
      el("div.inline", {}, field("Labelled sheet", el("input", { name: "sheet", type: "file", required: true }))),
      el("div.inline", {}, field("Label column", el("input", { name: "label_column", value: "label", required: true, autocapitalize: "off" })), classifier),
      el("div.inline", {}, el("button.primary", {}, "Estimate"))));
  return { content: el("div.stack", {}, el("div.columns.even.level", {}, sampleCard(selection, size), labels), result.node) };
}
