// Shows the view that the URL names.

import { askView } from "./ask-view.js";
import { fill } from "./dom.js";
import { startFinder } from "./finder.js";
import { hashtagView } from "./hashtag-view.js";
import { homeView } from "./home-view.js";
import { currentRoute } from "./routes.js";
import { searchView } from "./search-view.js";

// A view is built anew when a parameter in `builtFrom` changes. Others only update it, which keeps the focus.
const HOME = { build: homeView, builtFrom: [] };
const VIEWS = new Map([
  ["hashtag", { build: hashtagView, builtFrom: ["tag", "since", "until"], needs: "tag" }],
  ["search", { build: searchView, builtFrom: ["q", "since", "until"], needs: "q" }],
  ["ask", { build: askView, builtFrom: ["post"] }],
]);
const main = document.querySelector("main");
let shown = null;

function show() {
  const { view, parameters } = currentRoute();
  const named = VIEWS.get(view);
  const { build, builtFrom } = named && (!named.needs || parameters[named.needs]) ? named : HOME;
  const identity = JSON.stringify([build.name, builtFrom.map((name) => parameters[name])]);
  if (shown?.identity === identity) return shown.update?.(parameters);

  const isFirst = !shown;
  shown?.leave.abort();
  const leave = new AbortController();
  shown = { identity, leave, ...build(parameters, leave.signal) };
  fill(main, shown.content);
  document.title = `${shown.title} · tkr-search`;
  document.querySelector("#to-ask").setAttribute("aria-current", view === "ask" && "page");
  document.querySelector("#to-explore").setAttribute("aria-current", view !== "ask" && "page");
  if (isFirst) return;
  scrollTo(0, 0);
  const awaitsQuestion = view === "ask" && !parameters.q;
  (awaitsQuestion ? main.querySelector("[name=q]") : main).focus({ preventScroll: true });
}

startFinder(document.querySelector("#finder"));
document.querySelector("#skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", show);
show();
