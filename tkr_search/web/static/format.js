// Numbers and times for people. Times are UTC, as in the store.

const MONTH = { year: "numeric", month: "short" };
const DAY = { ...MONTH, day: "numeric" };
const STYLES = { month: MONTH, day: DAY, hour: { ...DAY, hour: "2-digit", minute: "2-digit" } };

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

export function time(date, interval = "hour") {
  return new Date(date).toLocaleString("en-GB", { ...STYLES[interval], timeZone: "UTC" });
}

/** The bounds and name of a period spelled 2025-03, 2025-03-04 or 2025-03-04T09; null for anything else. */
export function periodOf(key) {
  const interval = { 7: "month", 10: "day", 13: "hour" }[key?.length];
  const start = interval && new Date(key + "0000-01-01T00:00:00Z".slice(key.length));
  if (!start || Number.isNaN(+start)) return null;
  const end = new Date(start);
  if (interval === "month") end.setUTCMonth(end.getUTCMonth() + 1);
  else end.setUTCHours(end.getUTCHours() + (interval === "day" ? 24 : 1));
  const spelled = (moment) => `${new Date(moment).toISOString().slice(0, 19)}Z`;
  return { start, end, since: spelled(start), until: spelled(end - 1000), name: time(start, interval) };
}
