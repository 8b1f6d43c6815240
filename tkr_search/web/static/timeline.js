// Posts over time. The chart is one tab stop: arrows move along it, and Enter shows a period's posts.

import { get } from "./api.js";
import { card, el, fill } from "./dom.js";
import { counted, number, periodOf } from "./format.js";
import { Panel, empty } from "./panel.js";
import { changed, currentRoute, go } from "./routes.js";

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

function chart({ interval, periods }) {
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
    go(changed({ at: currentRoute().parameters.at === key ? null : key }));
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

  function markChosen() {
    const chosen = columns.find((column) => column.key === currentRoute().parameters.at);
    for (const column of columns) column.node.classList.toggle("chosen", column === chosen);
    const { name, since, until } = chosen ?? columns[peak];
    fill(zoom, `Zoom to ${name}`).href = changed({ since: since.slice(0, 10), until: until.slice(0, 10), at: null });
  }
  markChosen();
  return { content: [zoom, readout, plot, axis], markChosen };
}

export function timelinePanel(filters, left) {
  const panel = new Panel(left);
  let drawn = null;
  panel.load(async (signal) => {
    const timeline = await get("timeline", filters, signal);
    drawn = timeline.periods.length ? chart(timeline) : null;
    return drawn?.content ?? empty("No dated posts");
  });
  return { node: card("Posts over time", panel.node), update: () => drawn?.markChosen() };
}
