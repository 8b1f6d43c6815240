// A list of posts that can be read to its end, all of it from one state of the store.

import { el, fill } from "./dom.js";
import { counted, number } from "./format.js";
import { remember, remembered } from "./place.js";
import { postItem, postList } from "./posts.js";
import { reloadForChange, storeHasChanged } from "./store.js";

const [FIRST_PAGE, LARGEST_PAGE] = [10, 200];

/** `fetchPage` takes an offset and a limit. The list's length is remembered under its `name`. */
export async function pagedPosts(name, fetchPage, noun = "post") {
  const [list, count, problem] = [postList([]), el("span.hint"), el("span.problem", { role: "alert", hidden: true })];
  const more = el("button", { type: "button", onclick: showMore }, "Show more");
  let reply = null;

  /** Resolves to false, and adds nothing, if the page would not follow on from those before it. */
  async function extend(wanted) {
    const offset = list.children.length;
    const page = await fetchPage({ offset, limit: Math.min(wanted, LARGEST_PAGE) });
    if (offset && (await storeHasChanged())) return false;
    reply = page;
    list.append(...reply.posts.map(postItem));
    fill(count, `${number(list.children.length)} of ${counted(reply.total, noun)}`);
    more.hidden = list.children.length >= reply.total || !reply.posts.length;
    return true;
  }
  async function showMore() {
    const shown = list.children.length;
    if (more.ariaDisabled) return;
    [more.ariaDisabled, problem.hidden] = ["true", true];
    const follows = await extend(2 * shown).catch((error) => void (fill(problem, error.message).hidden = false));
    more.ariaDisabled = null;
    if (!list.isConnected) return;
    remember({ [name]: follows === false ? shown + Math.min(2 * shown, LARGEST_PAGE) : list.children.length });
    if (follows === false) reloadForChange();
    else list.children[shown]?.focus({ preventScroll: true });
  }

  const wanted = remembered()[name] ?? FIRST_PAGE;
  while ((await extend(wanted - list.children.length)) && list.children.length < wanted && !more.hidden);
  return { ...reply, content: [list, el("div.more", {}, more, count, problem)] };
}
