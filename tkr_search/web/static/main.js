// Shows the view that the URL names.

import { askView } from "./ask-view.js";
import { fill } from "./dom.js";
import { startFinder } from "./finder.js";
import { homeView } from "./home-view.js";
import { returnToPlace } from "./place.js";
import { currentRoute, linkTo } from "./routes.js";
import { selectionView } from "./selection-view.js";
import { CHOSEN, TYPED } from "./selection.js";
import { currentState, setShownState, shownState } from "./store.js";
import { threadView } from "./thread-view.js";

// Parameters in `updatedBy` only update a view, which keeps the focus. Any other builds it anew.
const HOME = { build: homeView, updatedBy: [] };
const SELECTION = { build: selectionView, updatedBy: [...CHOSEN, "copies", "by", "sum", "base"] };
const ASK = { build: askView, updatedBy: [...TYPED, ...CHOSEN, "q"] };
const THREAD = { build: threadView, updatedBy: ["q"] };
const VIEWS = new Map([["hashtag", SELECTION], ["search", SELECTION], ["posts", SELECTION], ["ask", ASK], ["thread", THREAD]]);
const [main, news] = [document.querySelector("main"), document.querySelector("#news")];
let [shown, turns] = [null, 0];

function markSections(view) {
  for (const link of document.querySelectorAll("[data-view]")) link.href = linkTo(link.dataset.view);
  document.querySelector("#to-ask").setAttribute("aria-current", view === "ask" && "page");
  document.querySelector("#to-explore").setAttribute("aria-current", view !== "ask" && "page");
}

async function show(isReopened = false, why = "") {
  const turn = ++turns;
  main.ariaBusy = "true";
  const state = await currentState();
  if (turn !== turns) return;
  main.ariaBusy = null;
  const { view, parameters } = currentRoute();
  const { build, updatedBy } = VIEWS.get(view) ?? HOME;
  const identity = JSON.stringify([build.name, Object.entries(parameters).filter(([name]) => !updatedBy.includes(name))]);
  const before = shown;
  fill(news, why || null);
  markSections(view);
  // Old counts must not stand beside new posts.
  if (before?.identity === identity && !isReopened && state.revision === shownState().revision) {
    return shown.update?.(parameters, returnToPlace());
  }
  setShownState(state);
  before?.leave.abort();
  const leave = new AbortController();
  shown = { identity, leave, ...build(parameters, leave.signal) };
  fill(main, shown.content);
  document.title = `${shown.title} · tkr-search`;
  if (!returnToPlace()) scrollTo(0, 0);
  const awaitsQuestion = view === "ask" && !parameters.q;
  const isFinding = document.activeElement.id === "find"; // begun while the view was loading
  if (before && !isFinding) (awaitsQuestion ? main.querySelector("[name=q]") : main).focus({ preventScroll: true });
}

startFinder(document.querySelector("#finder"));
document.querySelector("#skip").addEventListener("click", () => main.focus());
news.addEventListener("click", () => fill(news));
addEventListener("hashchange", () => show());
addEventListener("reopen", () => show(true));
addEventListener("storechange", () => show(true, "The posts have changed, so this page was loaded again."));
addEventListener("click", ({ target }) => target.closest?.("a")?.href === location.href && setTimeout(show, 0, true), true);
show();
