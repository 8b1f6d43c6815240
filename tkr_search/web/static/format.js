// Numbers and times for people.

import { currentRoute } from "./routes.js";
import { shownState } from "./store.js";

const MONTH = { year: "numeric", month: "short" };
const DAY = { ...MONTH, day: "numeric" };
const STYLES = { month: MONTH, day: DAY, hour: { ...DAY, hour: "2-digit", minute: "2-digit" } };

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** The time zone of the view, or else the server's. */
export const zone = () => currentRoute().parameters.timezone || shownState().timezone || "UTC";

export function time(date) {
  const inZone = (timeZone) => new Date(date).toLocaleString("en-GB", { ...STYLES.hour, timeZone, timeZoneName: "short" });
  try {
    return inZone(zone());
  } catch {
    return inZone("UTC"); // a zone that the browser does not know
  }
}

/** A period spelled 2025-03, 2025-03-04 or 2025-03-04T09: its name, and its place on a clock. Null for anything else. */
export function periodOf(key) {
  const interval = /^\d{4}-[\dT-]+$/.test(key) && { 7: "month", 10: "day", 13: "hour" }[key.length];
  const start = interval && new Date(key + "0000-01-01T00:00:00Z".slice(key.length));
  if (!start || Number.isNaN(+start)) return null;
  const end = new Date(start);
  if (interval === "month") end.setUTCMonth(end.getUTCMonth() + 1);
  else end.setUTCHours(end.getUTCHours() + (interval === "day" ? 24 : 1));
  return { key, start: +start, end: +end, name: start.toLocaleString("en-GB", { ...STYLES[interval], timeZone: "UTC" }) };
}

/** One period, or a run of them as FIRST/LAST. */
export const periodName = (keys) => keys.split("/").map((key) => periodOf(key)?.name ?? key).join(" to ");
