// The controls that show and change a selection.

import { get } from "./api.js";
import { el, field, fill, form } from "./dom.js";
import { zone } from "./format.js";
import { go } from "./routes.js";
import { CHOSEN, edited, partsOf } from "./selection.js";

const MISSING = "missing";
const TESTS = {
  "=": "is", "!=": "is not", ">=": "is at least", "<=": "is at most", ">": "is over", "<": "is under", [MISSING]: "is missing",
};
const SUGGESTED = 50;
let lists = 0;

export const fieldNames = () => get("fields").then(({ fields }) => fields, () => []); // the view's own request reports a failure

export function choice(name, labels, chosen, attributes = {}) {
  return el("select", { name, ...attributes },
    labels.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));
}

/** A link may give a month or a time, which a date control would show as nothing. */
function dateField(label, name, value = "") {
  return field(label, el("input", { type: /^(?:\d{4}-\d\d-\d\d)?$/.test(value) ? "date" : "text", name, value }));
}

/** `suggest` resolves to the values to offer. */
function textField(label, name, value, { placeholder = "any", suggest } = {}) {
  const list = suggest && el("datalist", { id: `values-${++lists}` });
  const onfocus = suggest && (async () => fill(list, (await suggest()).map((each) => el("option", { value: each }))));
  const node = field(label, el("input", { name, value, placeholder, onfocus, list: list?.id, autocapitalize: "off", autocomplete: "off" }));
  return fill(node, ...node.childNodes, list);
}

async function commonest(by) {
  const { counts = [] } = await get("count", { by, limit: SUGGESTED }).catch(() => ({}));
  return counts.map(({ value }) => String(value));
}

const listField = (label, name, value) => textField(label, name, value, { suggest: () => commonest(name) });

/** With no value, the API's = means a missing field, and != a field of any value. */
function parsedCondition(condition) {
  const [, name = condition, sign = "!=", , value = ""] = condition.match(/^([^=<>]*?)\s*(!=|[<>]=?|=)=?\s*(["']?)(.*)\3$/s) ?? [];
  return { name, test: value ? sign : sign === "=" ? MISSING : "=", value };
}

export function spelledCondition({ name, test, value }) {
  if (test === MISSING || !value) return `${name}${test === MISSING ? "=" : "!="}`;
  return `${name}${test}${/^["'<>=]/.test(value) ? `"${value}"` : value}`;
}

function conditionRow(names, condition) {
  const given = parsedCondition(condition);
  const options = [...new Set([given.name, ...names])].filter(Boolean).map((each) => [each, each]);
  const name = choice("field", [["", "none"], ...options], given.name);
  const test = choice("test", Object.entries(TESTS), given.test);
  const value = textField("Value", "value", given.value, { suggest: () => (name.value ? commonest(`fields.${name.value}`) : []) });
  const input = value.querySelector("input");
  function onchange() {
    test.disabled = !name.value;
    input.disabled = !name.value || test.value === MISSING;
    input.required = test.value !== "=";
    input.placeholder = input.disabled || input.required ? "" : "any";
  }
  onchange();
  const node = el("div.inline.condition", { onchange }, field("Field", name), field("Test", test), value);
  return { node, condition: () => name.value && spelledCondition({ name: name.value, test: test.value, value: input.value.trim() }) };
}

/** Every part of the selection is in the form, so what is submitted is what was seen. */
export function selectionForm(selection, action, submit, hasZone = true) {
  const [rows, conditions, accounts] = [[], el("div.rows"), el("div.inline")];
  const names = fieldNames();
  const addRow = (known, condition = "") => {
    rows.push(conditionRow(known, condition));
    return conditions.appendChild(rows.at(-1).node);
  };
  const adding = (label, add) =>
    el("button.plain", { type: "button", onclick: async () => (await add()).querySelector("input, select").focus() }, label);
  const addCondition = adding("Another condition", async () => addRow(await names));
  names.then((known) => {
    (selection.where ?? (known.length ? [""] : [])).forEach((condition) => addRow(known, condition));
    addCondition.hidden = !known.length;
  });
  const zones = () => ["UTC", ...Intl.supportedValuesOf("timeZone")];
  fill(accounts,
    (selection.author ?? [""]).map((name) => listField("Author", "author", name)),
    (selection.language ?? [""]).map((code) => listField("Language", "language", code)),
    hasZone ? textField("Time zone", "timezone", selection.timezone, { placeholder: zone(), suggest: zones })
      : el("input", { type: "hidden", name: "timezone", value: selection.timezone }));
  const another = (label, name) => adding(`Another ${name}`, () => {
    const node = listField(label, name);
    [...accounts.querySelectorAll(`[name=${name}]`)].at(-1).closest("label").after(node);
    return node;
  });
  const kept = partsOf(selection).filter(({ name }) => CHOSEN.includes(name)).map(({ name, value, label }) =>
    el("label.kept", {}, el("input", { type: "checkbox", name, value, checked: true }), label));

  async function chosen(_, data) {
    await names;
    const all = (name) => [...new Set(data.getAll(name).map((value) => value.trim()))].filter(Boolean);
    const single = ["hashtag", "query", "since", "until", "timezone", "theme", "concept"].map((name) => [name, all(name)[0]]);
    const where = [...new Set(rows.map((row) => row.condition()))].filter(Boolean);
    submit(edited(selection, { ...Object.fromEntries(single), author: all("author"), language: all("language"), at: all("at"), where }));
  }
  return form("form.stack.filters", chosen,
    el("div.inline", {},
      textField("Hashtag", "hashtag", selection.hashtag),
      textField("Words", "query", selection.query, { placeholder: '"a phrase" OR word -not' }),
      dateField("From", "since", selection.since), dateField("To", "until", selection.until)),
    accounts, conditions, kept.length > 0 && el("div.inline", {}, kept),
    el("div.ends", {},
      el("div.adding", {}, another("Author", "author"), another("Language", "language"), addCondition),
      el("button.primary", {}, action)));
}

/** The selection's parts as chips that each take one away, and the form that changes it. `link` leads to another selection. */
export function selectionBar(link, inTitle = []) {
  const [chips, filters] = [el("span.parts"), el("div.card", { hidden: true })];
  const button = el("button.chip", { type: "button", "aria-expanded": "false", onclick: () => setOpen(filters.hidden) }, "Narrow");
  let shown = null;

  function setOpen(isOpen) {
    [filters.hidden, button.ariaExpanded] = [!isOpen, String(isOpen)];
    fill(filters, isOpen && selectionForm(shown, "Apply", (chosen) => go(link(chosen))));
  }
  function update(selection) {
    // A chip or the form vanishes when used, and would take the keyboard's place in the page with it.
    if (node.contains(document.activeElement)) button.focus({ preventScroll: true });
    shown = selection;
    setOpen(false);
    fill(chips, partsOf(selection).filter(({ name }) => !inTitle.includes(name)).map(({ label, without }) =>
      el("a.chip.on", { href: link(without), "aria-label": `Remove filter ${label}` }, label, el("small", {}, "✕"))),
    selection.since && selection.until && el("a.hint", { href: link(edited(selection, { since: null, until: null })) }, "All time"));
  }
  const node = el("div.selection", {}, el("div.chips", {}, button, chips), filters);
  return { node, update, open: () => setOpen(true) };
}
