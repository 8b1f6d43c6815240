// Posts over time. The chart is one tab stop: arrows move along it, and Enter shows a period's posts.

import { get } from "./api.js";
import { card, el, fill } from "./dom.js";
import { counted, number, periodOf, zone } from "./format.js";
import { Panel, empty, undatedNote } from "./panel.js";
import { go } from "./routes.js";
import { edited, scopeOf, selectionLink } from "./selection.js";

const [SHARE_OF_STRAYS, FEW_STRAYS, LEAST_REACH_MS, LEAST_GAIN] = [0.05, 3, 12 * 3600_000, 3];

const sum = (periods) => periods.reduce((total, { posts }) => total + posts, 0);
const spanOf = (periods) => periods.at(-1).end - periods[0].start;
const runOf = (periods) => [...new Set([periods[0].key, periods.at(-1).key])].join("/");

async function fetchPeriods(selection, signal) {
  const { periods, ...others } = await get("timeline", selection, signal);
  return { ...others, periods: periods.map(({ period, posts }) => ({ ...periodOf(period), posts })) };
}

/** The shortest run of periods that leaves out at most `spare` posts, with those that lie near it. */
function busiest(periods, spare) {
  let [best, outside, end] = [{ start: periods[0].start, end: periods.at(-1).end }, sum(periods), 0];
  for (const first of periods) {
    while (outside > spare && end < periods.length) outside -= periods[end++].posts;
    if (outside > spare) break;
    if (periods[end - 1].end - first.start < best.end - best.start) best = { start: first.start, end: periods[end - 1].end };
    outside += first.posts;
  }
  const reach = Math.max(best.end - best.start, LEAST_REACH_MS);
  return periods.filter(({ start, end }) => start >= best.start - reach && end <= best.end + reach);
}

/** A few posts from years later would squeeze an event into one column. They become `earlier` and `later`. */
async function withoutStrays(whole, selection, signal) {
  const posts = sum(whole.periods);
  const spare = Math.max(SHARE_OF_STRAYS * posts, Math.min(FEW_STRAYS, posts / 5));
  let shown = { ...whole, earlier: [], later: [] };
  for (;;) {
    const { periods, earlier, later } = shown;
    const kept = busiest(periods, spare - sum(earlier) - sum(later));
    if (LEAST_GAIN * spanOf(kept) > spanOf(periods)) return shown;
    const finer = await fetchPeriods({ ...selection, at: runOf(kept) }, signal);
    if (!finer.periods.length || spanOf(finer.periods) >= spanOf(periods)) return shown;
    shown = {
      ...finer,
      earlier: [...earlier, ...periods.filter(({ start }) => start < kept[0].start)],
      later: [...periods.filter(({ start }) => start > kept.at(-1).start), ...later],
    };
  }
}

function columnsOf(periods) {
  const highest = Math.max(...periods.map((period) => period.posts));
  return periods.map((period) => {
    const [left, width] = [period.start - periods[0].start, period.end - period.start].map((time) => time / spanOf(periods));
    const node = el("span.column");
    Object.assign(node.style, {
      left: `${100 * (left + width / 2)}%`,
      width: `${85 * width}%`,
      height: `${(100 * period.posts) / highest}%`,
    });
    return { ...period, node, middle: left + width / 2, isPeak: period.posts === highest };
  });
}

/** What is offered beside the columns: the posts before and after them, and the days of a chart by hour. */
function runsOf({ interval, periods, earlier = [], later = [] }) {
  const days = interval === "hour" ? [...new Set(periods.map(({ key }) => key.slice(0, 10)))] : [];
  const ofDay = (day) => [...earlier, ...periods, ...later].filter(({ key }) => key.startsWith(day));
  const strays = (name, own) => own.length > 0 && { name, key: runOf(own), posts: sum(own) };
  return [
    strays("Earlier", earlier),
    ...(days.length > 1 ? days.map((day) => ({ ...periodOf(day), posts: sum(ofDay(day)) })) : []),
    strays("Later", later),
  ].filter(Boolean);
}

/** `link` takes changes to the selection. */
function chart(timeline, selection, link) {
  const { interval, periods, earlier = [], later = [] } = timeline;
  const columns = columnsOf(periods);
  const peak = columns.findIndex((column) => column.isPeak);
  const reading = (at) => `${columns[at].name}: ${counted(columns[at].posts, "post")}`;
  const readout = el("p.hint");
  let [active, chosen] = [peak, null];

  function point(at, isShown = true) {
    columns[active].node.classList.remove("active");
    active = Math.min(Math.max(at, 0), columns.length - 1);
    columns[active].node.classList.toggle("active", isShown);
    plot.setAttribute("aria-valuenow", active);
    plot.setAttribute("aria-valuetext", reading(active));
    fill(readout, isShown ? reading(active) : `By ${interval}, ${zone()}. Peak ${reading(peak)}`);
  }
  function pointAt({ clientX }) {
    const { left, width } = plot.getBoundingClientRect();
    const distances = columns.map((column) => Math.abs(column.middle - (clientX - left) / width));
    point(distances.indexOf(Math.min(...distances)));
  }
  const linkToPeriod = (key) => link({ at: key === chosen ? null : [key] });
  const choose = () => go(linkToPeriod(columns[active].key));
  function onkeydown(event) {
    const target = { ArrowLeft: active - 1, ArrowRight: active + 1, Home: 0, End: Infinity }[event.key];
    if (target !== undefined) point(target);
    else if (event.key === "Enter" || event.key === " ") choose();
    else return;
    event.preventDefault();
  }
  const rest = () => point(active, false);
  const plot = el("div.plot", {
    role: "slider", tabindex: 0, "aria-label": `Posts by ${interval}; Enter shows them`,
    "aria-valuemin": 0, "aria-valuemax": columns.length - 1,
    onkeydown, onpointermove: pointAt, onpointerleave: rest, onblur: rest, onfocus: () => point(active),
    onclick: (event) => {
      pointAt(event);
      choose();
    },
  }, el("span.ceiling", {}, number(columns[peak].posts)), columns.map((column) => column.node));
  rest();
  const ends = columns.length > 1 ? [columns[0], columns.at(-1)] : columns;
  const axis = el("div.axis", {}, ends.map((column) => el("span", {}, column.name)));
  const zoom = el("a.zoom", { hidden: interval === "hour" });
  const runs = runsOf(timeline).map(({ key, name, posts }) =>
    ({ key, node: el("a.chip", {}, name, el("small", {}, counted(posts, "post"))) }));

  function markChosen(at) {
    chosen = at;
    for (const { node, key } of columns) node.classList.toggle("chosen", Boolean(at) && key.startsWith(at));
    const column = columns.find(({ key }) => key === at) ?? columns[peak];
    // The first or last period may reach beyond the selection's own dates.
    const since = (column === columns[0] && !earlier.length && selection.since) || column.key;
    const until = (column === columns.at(-1) && !later.length && selection.until) || column.key;
    fill(zoom, `Zoom to ${column.name}`).href = link({ since, until });
    for (const { key, node } of runs) {
      node.href = linkToPeriod(key);
      node.classList.toggle("on", key === at);
    }
  }
  const chips = runs.length > 0 && el("p.chips.days", {}, runs.map(({ node }) => node));
  return { content: [el("div.above", {}, readout, zoom), plot, axis, chips], markChosen };
}

/** `update` takes the selection, whose chosen period the chart marks, and what else its links should keep. */
export function timelinePanel(left) {
  const panel = new Panel(left);
  let [drawn, chosen, kept] = [null, null, {}];

  async function draw(selection, signal, isWhole = false) {
    const whole = await fetchPeriods(selection, signal);
    if (!whole.periods.length) return empty(whole.undated ? "None of these posts has a date" : "No posts match");
    const shown = isWhole ? whole : await withoutStrays(whole, selection, signal);
    drawn = chart(shown, selection, (changes) => selectionLink({ ...selection, ...changes }, kept));
    drawn.markChosen(chosen);
    const onclick = () => panel.refresh((request) => draw(selection, request, !isWhole));
    const hasStrays = isWhole || shown.earlier.length + shown.later.length > 0;
    return [
      drawn.content,
      hasStrays && el("button.plain", { type: "button", onclick }, isWhole ? "Chart the busiest part" : "Chart the whole period"),
      undatedNote(whole.undated, "in this chart"),
    ];
  }
  function update(selection, shown = {}) {
    const anyTime = edited(selection, { at: null });
    [chosen, kept] = [selection.at?.at(-1), shown];
    drawn?.markChosen(chosen);
    panel.follow(scopeOf(anyTime), (signal) => draw(anyTime, signal));
    return node;
  }
  const node = card("Posts over time", panel.node);
  return { node, update };
}
