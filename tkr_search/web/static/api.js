import { askForToken, savedToken } from "./token.js";

export class ApiError extends Error {
  constructor(message, status = 0, near = undefined, choices = undefined) {
    super(message);
    Object.assign(this, { status, near, choices });
  }
}

const isBlank = (value) => (value ?? "") === "" || value.length === 0;

export function withoutBlanks(values) {
  return Object.fromEntries(Object.entries(values).filter(([, value]) => !isBlank(value)));
}

/** A list gives its name once for each value. */
export function queryString(parameters) {
  const pairs = Object.entries(parameters).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return String(new URLSearchParams(pairs.filter(([, value]) => !isBlank(value))));
}

/** Sends the parameters in the URL, and a `body` of that `type` by POST. Asks for the token until it is right. */
async function send(route, parameters, signal, { body, type } = {}) {
  const token = savedToken();
  const headers = withoutBlanks({ Authorization: token && `Bearer ${token}`, "Content-Type": type });
  const query = queryString(parameters);
  const response = await fetch(`api/${route}${query && "?"}${query}`, { method: type ? "POST" : "GET", headers, body, signal }).catch(() => {
    throw new ApiError("The server does not answer. Is it still running?");
  });
  const hasNewToken = response.status === 401 && (savedToken() !== token || (await askForToken()));
  return hasNewToken ? send(route, parameters, signal, { body, type }) : response;
}

/** The cause, without the advice that is meant for a shell or a program. */
export function forPeople(message) {
  const clauses = message.split(/(?<=[.;?]) /).filter((clause, at) => !at || !/`tkr |(?:^| )--\w|\bshell\b/.test(clause));
  return clauses.join(" ").replace(/;$/, ".").replaceAll("`", "");
}

async function successful(response, reworded = forPeople) {
  if (response.ok) return response;
  if (response.status === 401) throw new ApiError("This server needs its token.", 401);
  const { error = `The server replied ${response.status}.`, near, choices } = await response.json().catch(() => ({}));
  throw new ApiError(reworded(error), response.status, near, choices);
}

export const get = async (route, parameters = {}, signal) => (await successful(await send(route, parameters, signal))).json();

export async function post(route, values, signal) {
  const json = { body: JSON.stringify(withoutBlanks(values)), type: "application/json" };
  return (await successful(await send(route, {}, signal, json))).json();
}

/** What is wrong with a file is told in full, since the advice is on how to mend it. */
export async function upload(route, parameters, file, signal) {
  const body = await file.arrayBuffer().catch(() => {
    throw new ApiError("The file has changed since it was chosen; choose it again.", 422);
  });
  return (await successful(await send(route, parameters, signal, { body, type: "application/octet-stream" }), String)).json();
}

/** It tells the store's state even when the reader has failed. */
export const health = async (signal) => (await send("health", {}, signal)).json().catch(() => ({}));

/** A plain link would not carry the token. */
export async function download(route, parameters, name) {
  const response = await successful(await send(route, parameters));
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await response.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
