import { answerCard } from "./answers.js";
import { get, post } from "./api.js";
import { el, field, fill, form } from "./dom.js";
import { Panel, empty, loading } from "./panel.js";
import { dateFields } from "./period-form.js";
import { go, linkTo } from "./routes.js";

const ANSWERS = 5;
const LONGEST_QUESTION = 2000;

function askForm() {
  const question = el("input", {
    name: "q", required: true, maxlength: LONGEST_QUESTION, autocomplete: "off",
    "aria-label": "Question", placeholder: "Who, what, where, how many…",
  });
  const filters = el("fieldset.inline", {},
    field("Hashtag", el("input", { name: "hashtag", placeholder: "any", autocapitalize: "off" })), dateFields({}));
  const pasted = el("fieldset", {},
    field("Post", el("textarea", { name: "post", rows: 3, required: true, placeholder: "Paste a post" })));
  const choice = (value, label) =>
    el("label", {}, el("input", { type: "radio", name: "about", value, onchange: showChosenFields }), label);
  const node = form("form.card.stack", ({ about, ...asked }) => go(linkTo("ask", asked)),
    el("div.switch", { role: "radiogroup", "aria-label": "What to ask" },
      choice("corpus", "All posts"), choice("post", "One post")),
    pasted, el("div.question", {}, question, el("button.primary", {}, "Ask")), filters);

  function showChosenFields() {
    const isAboutPost = node.elements.about.value === "post";
    filters.hidden = filters.disabled = isAboutPost;
    pasted.hidden = pasted.disabled = !isAboutPost;
  }
  function setTo(parameters) {
    for (const name of ["q", "post", "hashtag", "since", "until"]) node.elements[name].value = parameters[name] ?? "";
    node.elements.about.value = parameters.post ? "post" : "corpus";
    showChosenFields();
  }
  return { node, setTo };
}

function progress(left) {
  const node = el("div", {}, loading("Reading…"));
  get("health", {}, left).then(
    ({ model }) => model === "loading" && fill(node, loading("The reader is still loading; your question is next…")),
    () => {}); // the question's own request reports any failure
  return node;
}

async function answersTo({ q: question, post: tweet, hashtag, since, until }, signal) {
  const source = tweet ? { tweet } : { hashtag, since, until };
  const { answers } = await post("ask", { question, ...source, limit: ANSWERS }, signal);
  if (answers.length) return el("div.stack", {}, answers.map(answerCard));
  return tweet
    ? empty("No answer in this post")
    : empty("No answer in these posts", "Try the words that people would have used, or fewer filters.");
}

export function askView(parameters, left) {
  const [fields, results] = [askForm(), new Panel(left)];
  results.node.setAttribute("aria-live", "polite");
  function update(asked) {
    fields.setTo(asked);
    if (asked.q) results.load((signal) => answersTo(asked, signal), progress(left));
    else results.show(empty("Answers come from the posts", "Each is shown with its sources, so you can check it."));
  }
  update(parameters);
  return { title: "Ask", content: el("div.narrow.stack", {}, el("h1", {}, "Ask"), fields.node, results.node), update };
}
