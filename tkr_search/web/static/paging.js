// A list of posts that can be read to its end.

import { el, fill } from "./dom.js";
import { counted, number } from "./format.js";
import { remember, remembered } from "./place.js";
import { postItem, postList } from "./posts.js";

const [FIRST_PAGE, LARGEST_PAGE] = [10, 200];

/** `fetchPage` takes an offset and a limit. The list's length is remembered under its `name`. */
export async function pagedPosts(name, fetchPage, noun = "post") {
  const [list, count, problem] = [postList([]), el("span.hint"), el("span.problem", { role: "alert", hidden: true })];
  const more = el("button", { type: "button", onclick: showMore }, "Show more");
  let reply = null;

  async function extend(wanted) {
    const offset = list.children.length;
    reply = await fetchPage({ offset, limit: Math.min(wanted, LARGEST_PAGE) });
    list.append(...reply.posts.map(postItem));
    fill(count, `${number(list.children.length)} of ${counted(reply.total, noun)}`);
    more.hidden = list.children.length >= reply.total || !reply.posts.length;
  }
  async function showMore() {
    const shown = list.children.length;
    if (more.ariaDisabled) return;
    [more.ariaDisabled, problem.hidden] = ["true", true];
    await extend(2 * shown).catch((error) => (fill(problem, error.message).hidden = false));
    more.ariaDisabled = null;
    if (!list.isConnected) return;
    remember({ [name]: list.children.length });
    list.children[shown]?.focus({ preventScroll: true });
  }

  const wanted = remembered()[name] ?? FIRST_PAGE;
  do await extend(wanted - list.children.length);
  while (list.children.length < wanted && !more.hidden);
  return { ...reply, content: [list, el("div.more", {}, more, count, problem)] };
}
