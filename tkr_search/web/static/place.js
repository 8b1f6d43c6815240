// The place in a page, kept with its entry in the history, so that Back returns to it.

const PAUSE_MS = 150;
let [timer, restoring] = [0, 0];

export const remembered = () => history.state ?? {};
export const remember = (changes) => history.replaceState({ ...remembered(), ...changes }, "");

function rememberScroll() {
  clearTimeout(timer);
  if (!restoring) remember({ scroll: scrollY });
}

/** Scrolls there once the page is long enough or has loaded. False if this entry is a new one. */
export function returnToPlace() {
  clearTimeout(timer);
  cancelAnimationFrame(restoring);
  const { scroll } = remembered();
  const attempt = () => {
    const isReady = !document.querySelector("main [aria-busy]:not(.slow)");
    if (isReady) scrollTo(0, scroll);
    restoring = isReady ? 0 : requestAnimationFrame(attempt);
  };
  restoring = scroll === undefined ? 0 : requestAnimationFrame(attempt);
  return scroll !== undefined;
}

history.scrollRestoration = "manual";
addEventListener("click", rememberScroll, true);
addEventListener("scroll", () => {
  clearTimeout(timer);
  timer = setTimeout(rememberScroll, PAUSE_MS);
});
