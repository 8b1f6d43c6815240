import { answerCards } from "./answers.js";
import { forPeople, get, health, post } from "./api.js";
import { el, field, fill, form } from "./dom.js";
import { conditionChips, dateFields, textField } from "./filters.js";
import { Panel, empty, loading, unknownHashtag } from "./panel.js";
import { changed, go, linkTo } from "./routes.js";
import { conditionsIn, inWords } from "./selection.js";
import { undatedNote } from "./timeline.js";

const CAUSES = {
  no_posts: ["No post is in that selection or period", "Try fewer conditions."],
  not_on_subject: ["No post is on that subject", "Check how its names are spelled, or try fewer conditions."],
  not_said: ["The posts do not say", "Try the words that people would have used, or fewer conditions."],
  unclear_date: ["The question’s date is unclear", "Write it as 4 March 2025."],
};
const ANSWERS = 5;
const LONGEST_QUESTION = 2000;

export const questionBox = () => el("input", {
  name: "q", required: true, maxlength: LONGEST_QUESTION, autocomplete: "off",
  "aria-label": "Question", placeholder: "Who, what, where, how many…",
});

function askForm(parameters, onSwitch) {
  const selection = conditionsIn(parameters.post ? {} : parameters);
  const question = questionBox();
  const filters = el("fieldset.inline", {},
    textField("Hashtag", "hashtag", selection.hashtag), dateFields(selection),
    conditionChips(selection, ["query", "author", "language", "where"], changed));
  const pasted = el("fieldset", {},
    field("Post", el("textarea", { name: "post", rows: 3, required: true, placeholder: "Paste a post" }, parameters.post)));
  const choice = (value, label) => el("label", {}, el("input", { type: "radio", name: "about", value, onchange }), label);
  // Once its text is changed, it is no longer the stored post. A text area rewrites line ends.
  const stored = ({ post: text }) =>
    text.replaceAll("\r", "") === parameters.post?.replaceAll("\r", "") && { post_id: parameters.post_id };
  const submit = ({ about, ...asked }) => go(linkTo("ask", { ...(about === "post" ? stored(asked) : selection), ...asked }));
  const node = form("form.card.stack", submit,
    el("div.switch", { role: "radiogroup", "aria-label": "What to ask" }, choice("corpus", "All posts"), choice("post", "One post")),
    pasted, el("div.question", {}, question, el("button.primary", {}, "Ask")), filters);

  function showChosenFields() {
    const isAboutPost = node.elements.about.value === "post";
    filters.hidden = filters.disabled = isAboutPost;
    pasted.hidden = pasted.disabled = !isAboutPost;
    return isAboutPost;
  }
  function onchange() {
    onSwitch(showChosenFields() === Boolean(parameters.post));
  }
  function setTo({ q = "" }) {
    node.reset();
    [question.value, node.elements.about.value] = [q, parameters.post ? "post" : "corpus"];
    showChosenFields();
  }
  return { node, setTo };
}

export function progress(left) {
  const node = el("div", {}, loading("Reading…"));
  const waiting = "The reader is still loading, and the first time it downloads its models. Your question is next…";
  // The question's own request reports any failure.
  health(left).then(({ model }) => model === "loading" && fill(node, loading(waiting)), () => {});
  return node;
}

export async function answersTo({ q: question, post: tweet, post_id: postId, ...others }, signal) {
  const selection = tweet ? {} : conditionsIn(others);
  const isNarrowed = Object.values(selection).some(Boolean);
  const [{ answers, cause, note, near }, size] = await Promise.all([
    post("ask", { question, tweet, post_id: tweet && postId, ...selection, limit: ANSWERS }, signal),
    isNarrowed && get("size", selection, signal),
  ]);
  const unread = !near && note && forPeople(note);
  const [why, advice] = CAUSES[cause] ?? CAUSES.not_said;
  return el("div.stack", {},
    el("div", {},
      el("p.hint.asked", {}, `“${question}” put to ${tweet ? "the post" : inWords(selection)}`),
      size && size.notes.map((each) => el("p.hint.problem", {}, forPeople(each))),
      (selection.since || selection.until) && undatedNote(size.undated, "in any period")),
    near && unknownHashtag(note, near),
    answers.length ? answerCards(answers, unread, cause) : empty(unread ? "The posts cannot be read" : why, unread || (tweet ? null : advice)));
}

export function askView(parameters, left) {
  const results = new Panel(left);
  // The result belongs to one of the form's two tabs.
  const fields = askForm(parameters, (isOwnTab) => (results.node.hidden = !isOwnTab));
  results.node.setAttribute("aria-live", "polite");
  function update(asked) {
    fields.setTo(asked);
    results.node.hidden = false;
    if (asked.q) results.load((signal) => answersTo(asked, signal), progress(left));
    else results.show(empty("Answers come from the posts", "Each is shown with its sources, so you can check it."));
  }
  update(parameters);
  return { title: "Ask", content: el("div.narrow.stack", {}, el("h1", {}, "Ask"), fields.node, results.node), update };
}
