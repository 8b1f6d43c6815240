// The state of the store that the view shows, so that no page mixes it with a later one.

import { health } from "./api.js";

let shown = {};

export const currentState = () => health().catch(() => ({}));
export const shownState = () => shown;
export const setShownState = (state) => (shown = state);

/** False too if the server does not say, which the next request will report. */
export async function storeHasChanged() {
  const { revision } = await currentState();
  return revision !== undefined && revision !== shown.revision;
}

export const reloadForChange = () => dispatchEvent(new Event("storechange"));
