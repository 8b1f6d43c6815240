// Shows the view that the URL names.

import { health } from "./api.js";
import { askView } from "./ask-view.js";
import { fill } from "./dom.js";
import { startFinder } from "./finder.js";
import { homeView } from "./home-view.js";
import { returnToPlace } from "./place.js";
import { currentRoute } from "./routes.js";
import { selectionView } from "./selection-view.js";
import { threadView } from "./thread-view.js";

// Parameters in `updatedBy` only update a view, which keeps the focus. Any other builds it anew.
const HOME = { build: homeView, updatedBy: [] };
const SELECTION = { build: selectionView, updatedBy: ["concept", "at", "copies", "theme"] };
const ASK = { build: askView, updatedBy: ["q"] };
const THREAD = { build: threadView, updatedBy: ["q"] };
const VIEWS = new Map([["hashtag", SELECTION], ["search", SELECTION], ["posts", SELECTION], ["ask", ASK], ["thread", THREAD]]);
const main = document.querySelector("main");
const revision = () => health().then((state) => state.revision, () => null);
let shown = null;

function rebuild(view, parameters, build, identity) {
  shown?.leave.abort();
  const leave = new AbortController();
  shown = { identity, leave, revision: revision(), ...build(parameters, leave.signal) };
  fill(main, shown.content);
  document.title = `${shown.title} · tkr-search`;
  document.querySelector("#to-ask").setAttribute("aria-current", view === "ask" && "page");
  document.querySelector("#to-explore").setAttribute("aria-current", view !== "ask" && "page");
}

async function show(isReopened = false) {
  const { view, parameters } = currentRoute();
  const { build, updatedBy } = VIEWS.get(view) ?? HOME;
  const identity = JSON.stringify([build.name, Object.entries(parameters).filter(([name]) => !updatedBy.includes(name))]);
  const [before, link] = [shown, location.hash];
  if (before?.identity === identity && !isReopened) {
    // Old counts must not stand beside new posts.
    const isUnchanged = (await revision()) === (await before.revision);
    if (link !== location.hash || shown !== before) return;
    if (isUnchanged) return shown.update?.(parameters, returnToPlace());
  }
  rebuild(view, parameters, build, identity);
  if (!returnToPlace()) scrollTo(0, 0);
  const awaitsQuestion = view === "ask" && !parameters.q;
  if (before) (awaitsQuestion ? main.querySelector("[name=q]") : main).focus({ preventScroll: true });
}

startFinder(document.querySelector("#finder"));
document.querySelector("#skip").addEventListener("click", () => main.focus());
addEventListener("hashchange", () => show());
addEventListener("reopen", () => show(true));
addEventListener("click", ({ target }) => target.closest?.("a")?.href === location.href && setTimeout(show, 0, true), true);
show();
