// Posts over time. The chart is one tab stop: arrows move along it, and Enter shows a period's posts.

import { get } from "./api.js";
import { card, el, fill } from "./dom.js";
import { counted, number, periodOf } from "./format.js";
import { empty, loaded } from "./panel.js";
import { changed, currentRoute, go } from "./routes.js";
import { selectionLink } from "./selection.js";

function columnsOf(periods) {
  const columns = periods.map(({ period, posts }) => ({ key: period, posts, ...periodOf(period) }));
  const [first, span] = [columns[0].start, columns.at(-1).end - columns[0].start];
  const highest = Math.max(...columns.map((column) => column.posts));
  return columns.map((column) => {
    const [left, width] = [(column.start - first) / span, (column.end - column.start) / span];
    const node = el("span.column");
    Object.assign(node.style, {
      left: `${100 * (left + width / 2)}%`,
      width: `${85 * width}%`,
      height: `${(100 * column.posts) / highest}%`,
    });
    return { ...column, node, middle: left + width / 2, isPeak: column.posts === highest };
  });
}

/** A chart by hour also offers its days. */
function daysOf(periods) {
  const days = new Map();
  for (const { period, posts } of periods) days.set(period.slice(0, 10), (days.get(period.slice(0, 10)) ?? 0) + posts);
  return Array.from(days, ([key, posts]) => ({ key, posts, ...periodOf(key) }));
}

function chart({ interval, periods }, { linkToPeriod, linkToDates }) {
  const columns = columnsOf(periods);
  const peak = columns.findIndex((column) => column.isPeak);
  const reading = (at) => `${columns[at].name}: ${counted(columns[at].posts, "post")}`;
  const readout = el("p.hint");
  let active = peak;

  function point(at, isShown = true) {
    columns[active].node.classList.remove("active");
    active = Math.min(Math.max(at, 0), columns.length - 1);
    columns[active].node.classList.toggle("active", isShown);
    plot.setAttribute("aria-valuenow", active);
    plot.setAttribute("aria-valuetext", reading(active));
    fill(readout, isShown ? reading(active) : `By ${interval}, UTC. Peak ${reading(peak)}`);
  }
  function pointAt({ clientX }) {
    const { left, width } = plot.getBoundingClientRect();
    const distances = columns.map((column) => Math.abs(column.middle - (clientX - left) / width));
    point(distances.indexOf(Math.min(...distances)));
  }
  function choose() {
    const { key } = columns[active];
    go(linkToPeriod(currentRoute().parameters.at === key ? null : key));
  }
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
  const days = interval === "hour" ? daysOf(periods) : [];
  const dayChips = days.map(({ name, posts }) => el("a.chip", {}, name, el("small", {}, counted(posts, "post"))));

  function markChosen() {
    const { at } = currentRoute().parameters;
    for (const { node, key } of columns) node.classList.toggle("chosen", Boolean(at) && key.startsWith(at));
    const { name, since, until } = columns.find((column) => column.key === at) ?? columns[peak];
    fill(zoom, `Zoom to ${name}`).href = linkToDates({ since: since.slice(0, 10), until: until.slice(0, 10) });
    days.forEach(({ key }, place) => {
      dayChips[place].href = linkToPeriod(key === at ? null : key);
      dayChips[place].classList.toggle("on", key === at);
    });
  }
  markChosen();
  const content = [el("div.above", {}, readout, zoom), plot, axis, days.length > 1 && el("p.chips.days", {}, dayChips)];
  return { content, markChosen };
}

export function undatedNote(undated, where) {
  return undated > 0 && el("p.hint.undated", {}, `${counted(undated, "post")} with no date ${undated === 1 ? "is" : "are"} not ${where}.`);
}

/** A chosen column narrows the view's posts or, if it `leadsAway`, opens them in another view. */
export function timelinePanel(selection, left, leadsAway = false) {
  const linkToPeriod = (at) => (leadsAway ? selectionLink(selection, { at }) : changed({ at }));
  const linkToDates = (dates) => selectionLink({ ...selection, ...dates });
  let drawn = null;
  const node = loaded(left, async (signal) => {
    const timeline = await get("timeline", selection, signal);
    drawn = timeline.periods.length ? chart(timeline, { linkToPeriod, linkToDates }) : null;
    return drawn ? [drawn.content, undatedNote(timeline.undated, "in this chart")] : empty("None of these posts has a date");
  });
  return { node: card("Posts over time", node), update: () => drawn?.markChosen() };
}
