// The controls that choose a selection.

import { get } from "./api.js";
import { el, field, fill, form } from "./dom.js";
import { CONDITIONS, partsOf } from "./selection.js";

const SIGNS = { "=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most" };
const SUGGESTED = 50;
let lists = 0;

/** A link may give a month or a time, which a date control would show as nothing. */
export function dateFields(selection) {
  return [["From", "since"], ["To", "until"]].map(([label, name]) => {
    const value = selection[name] ?? "";
    return field(label, el("input", { type: /^(?:\d{4}-\d\d-\d\d)?$/.test(value) ? "date" : "text", name, value }));
  });
}

export function textField(label, name, value) {
  return field(label, el("input", { name, value, placeholder: "any", autocapitalize: "off", autocomplete: "off" }));
}

/** It offers the commonest values of what `by` names. */
function suggesting(label, name, by) {
  const [node, list] = [textField(label, name), el("datalist", { id: `values-${++lists}` })];
  const input = node.querySelector("input");
  input.setAttribute("list", list.id);
  input.addEventListener("focus", async () => {
    const { counts = [] } = by() ? await get("count", { by: by(), limit: SUGGESTED }).catch(() => ({})) : {};
    fill(list, counts.map(({ value }) => el("option", { value: String(value) })));
  });
  return [node, list];
}

function conditionFields() {
  const name = el("select", { name: "field" }, el("option", { value: "" }, "none"));
  const sign = el("select", { name: "sign" }, Object.entries(SIGNS).map(([value, words]) => el("option", { value }, words)));
  const node = el("div.inline", { hidden: true },
    field("Field", name), field("Test", sign), suggesting("Value", "value", () => name.value && `fields.${name.value}`));
  get("fields").then(({ fields }) => {
    name.append(...fields.map((each) => el("option", {}, each)));
    node.hidden = !fields.length;
  }, () => {}); // the view's own request reports any failure
  return node;
}

/** Chips that each take one of those conditions away. */
export function conditionChips(selection, names, linkTo) {
  const parts = partsOf(selection).filter(({ name }) => names.includes(name));
  return parts.length > 0 && el("p.chips", {}, parts.map(({ label, without }) =>
    el("a.chip.on", { href: linkTo(without), "aria-label": `Remove filter ${label}` }, label, el("small", {}, "✕"))));
}

/** An author, a language or a condition is added to those that the selection has. */
export function selectionForm(selection, action, submit) {
  function chosen(values) {
    const where = values.field && `${values.field}${values.sign}${values.value}`;
    const typed = { ...values, where };
    const added = (name) => [...new Set([...(selection[name] ?? []), typed[name].trim()])].filter(Boolean);
    const isList = (name) => ["author", "language", "where"].includes(name);
    submit(Object.fromEntries(CONDITIONS.map((name) => [name, isList(name) ? added(name) : typed[name].trim()])));
  }
  return form("form.stack.filters", chosen,
    el("div.inline", {}, textField("Hashtag", "hashtag", selection.hashtag), textField("Words", "query", selection.query),
      dateFields(selection), suggesting("Author", "author", () => "author"), suggesting("Language", "language", () => "language")),
    el("div.inline", {}, conditionFields(), el("button.primary", {}, action)));
}
