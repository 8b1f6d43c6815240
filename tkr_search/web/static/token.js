// The server's token, asked for when needed and kept only as long as the tab.

import { el, field, form } from "./dom.js";

const KEY = "tkr-token";
let asking = null;

// After a Cancel, the view's other requests must not ask again. The next thing that the user does may.
let isDeclined = false;
for (const kind of ["click", "submit", "hashchange"]) addEventListener(kind, () => (isDeclined = false), true);

export const savedToken = () => sessionStorage.getItem(KEY);

/** Resolves to whether one was given. Requests that are refused together share one dialog. */
export function askForToken() {
  if (isDeclined) return Promise.resolve(false);
  asking ??= new Promise((resolve) => {
    const save = ({ token }) => {
      sessionStorage.setItem(KEY, token.trim());
      dialog.close("saved");
    };
    const onclose = () => {
      asking = null;
      dialog.remove();
      isDeclined = dialog.returnValue !== "saved";
      resolve(!isDeclined);
    };
    const input = el("input", { name: "token", type: "password", required: true, pattern: " *[!-~]+ *" });
    const advice = savedToken()
      ? el("p.problem", { role: "alert" }, "That token was not accepted.")
      : el("p.muted", {}, "It is the value of TKR_TOKEN where the server runs.");
    const dialog = el("dialog.card", { "aria-label": "Token needed", onclose },
      form("form.stack", save,
        el("h2", {}, "This server needs its token"), advice, field("Token", input),
        el("div.ends", {},
          el("button", { type: "button", onclick: () => dialog.close() }, "Cancel"), el("button.primary", {}, "Continue"))));
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}
