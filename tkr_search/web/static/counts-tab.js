// The selection's posts, counted by one thing or two.

import { forPeople, get } from "./api.js";
import { card, el, field, fill } from "./dom.js";
import { choice, fieldNames, spelledCondition } from "./filters.js";
import { counted, number } from "./format.js";
import { Panel, downloadButton, empty } from "./panel.js";
import { changed, go } from "./routes.js";
import { everyPostLink } from "./selection.js";
import { countTable, crossTable } from "./tables.js";

const BUILT_IN = new Map([
  ["day", "day"], ["hour", "hour"], ["month", "month"], ["author", "author"], ["hashtag", "hashtag"], ["mention", "mentioned account"],
  ["reposted", "reposted account"], ["domain", "linked domain"], ["language", "language"], ["all", "all posts"],
]);
const [TIMES, SEVERAL_IN_A_POST] = [["hour", "day", "month"], ["hashtag", "mention", "reposted", "domain"]];
const BASES = [["all", "all posts"], ["row", "each row"], ["column", "each column"]];
const [ROWS, PERIODS, COLUMNS, CELLS] = [50, 400, 24, 10_000];

const nameOf = (by) => BUILT_IN.get(by) ?? by.replace(/^fields\./, "");

/** The selection's posts with that value, or null if no condition selects by it. */
function having(selection, by, value) {
  if (!selection || value === undefined || by === "all") return selection;
  const added = (name, part) => ({ ...selection, [name]: [...new Set([...(selection[name] ?? []), part])] });
  if (TIMES.includes(by)) return added("at", value);
  if (by === "author" || by === "language") return { ...selection, [by]: [value] };
  if (by !== "hashtag") return BUILT_IN.has(by) ? null : added("where", spelledCondition({ name: nameOf(by), test: "=", value: String(value) }));
  if (!selection.hashtag || selection.hashtag.toLowerCase() === value) return { ...selection, hashtag: value };
  return { ...selection, query: `${selection.query ?? ""} #${value}`.trim() };
}

function hints(tally, margins, by) {
  const cut = margins.map(({ counts, values }, at) =>
    counts.length < values && `The first ${counts.length} of ${number(values)} values of ${nameOf(by[at])} are shown; the CSV has all.`);
  return el("p.hint", {}, [
    `Of ${counted(tally.posts, "post")}, copies included.`,
    tally.sum_of && `Their ${tally.sum_of} adds up to ${number(tally.sum ?? 0)}${by[1] ? "; Σ is a cell’s part" : " in all"}.`,
    tally.missing > 0 && `${counted(tally.missing, "post")} with no ${by.map(nameOf).join(" or ")} ${tally.missing === 1 ? "is" : "are"} in no ${by[1] ? "inner cell" : "row"}.`,
    by.some((each) => SEVERAL_IN_A_POST.includes(each)) && "A post can be in several counts, so shares need not add up to 100%.",
    by.some((each) => TIMES.includes(each)) && `Times are ${tally.timezone}.`,
    ...cut,
  ].filter(Boolean).join(" "));
}

async function counts({ selection, size }, { by, sum, base }, signal) {
  const count = (own, limit) => get("count", { ...selection, by: own, sum, limit }, signal);
  const [rows, columns, crossed] = await Promise.all([
    count(by[0], TIMES.includes(by[0]) ? PERIODS : ROWS), by[1] && count(by[1], COLUMNS), by[1] && count(by, CELLS),
  ]);
  const tally = crossed ?? rows;
  const note = size.notes.reduce((text, known) => text.replace(known, ""), tally.note ?? "").trim();
  const notes = note && el("p.hint.problem", {}, forPeople(note));
  if (!tally.counts.length) return [empty(tally.posts ? `No post here has a ${by.map(nameOf).join(" and a ")}` : "No posts match"), notes || null];
  function link(values) {
    const posts = [values].flat().reduce((narrowed, value, at) => having(narrowed, by[at], value), selection);
    return posts && everyPostLink(posts);
  }
  return el("div.stack", {},
    el("div", {}, hints(tally, [rows, columns].filter(Boolean), by), notes || null),
    crossed ? crossTable(crossed, rows, columns, { label: nameOf(by[0]), base, link })
      : countTable(rows.counts, { label: nameOf(by[0]), link }),
    el("div.inline", {}, downloadButton("Download the counts", "count", { ...selection, by, sum, format: "csv" }, "counts.csv")));
}

export function countsTab(first, left) {
  const [table, names] = [new Panel(left), fieldNames()];
  const onchange = () => {
    const data = new FormData(controls);
    go(changed({ by: [...new Set(data.getAll("by"))], sum: data.get("sum"), base: data.get("base") === "all" ? null : data.get("base") }));
  };
  const controls = el("form.inline.filters", { onchange });

  async function update(shown) {
    const { by: given = [], sum = "", base = "all" } = shown.parameters;
    const by = given.length ? given.slice(0, 2) : [shown.size.undated >= shown.size.posts ? "hashtag" : "day"];
    table.refresh((signal) => counts(shown, { by, sum, base }, signal));
    const fields = await names;
    const kinds = new Map([...BUILT_IN, ...fields.map((name) => (BUILT_IN.has(name) ? [`fields.${name}`, `${name} (field)`] : [name, name]))]);
    const focused = [...controls.elements].indexOf(document.activeElement);
    fill(controls,
      field("Count by", choice("by", [...kinds], by[0])),
      field("And by", choice("by", [["", "nothing else"], ...[...kinds].filter(([kind]) => kind !== by[0] && kind !== "all")], by[1])),
      fields.length > 0 && field("Sum of", choice("sum", [["", "nothing"], ...fields.map((name) => [name, name])], sum)),
      by[1] && field("Shares of", choice("base", BASES, base)));
    controls.elements[focused]?.focus();
  }
  update(first);
  return { content: card("Counts", el("div.stack", {}, controls, table.node)), update };
}
