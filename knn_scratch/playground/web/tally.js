// A vote in words and as bars, for points and digits alike.

import { count, element, percent, sum } from "./dom.js";
import { INK, swatch } from "./looks.js";

function isUnweighted(vote) {
  return vote.weights.every((weight) => weight === 1);
}

/** Say why the prediction won. */
export function reasonFor(vote) {
  if (vote.tied) return "a tie; the smallest label wins";
  const [, weight] = vote.tally.find(([label]) => label === vote.prediction);
  return isUnweighted(vote)
    ? `${weight} of ${count(vote.weights.length, "vote")}`
    : `${percent(weight / sum(vote.weights))} of the weight`;
}

/** Return a table row for each of `entries`, which have a `label`, a `name` and perhaps a `look`. */
export function tallyRows(vote, entries) {
  const weights = new Map(vote.tally);
  const total = sum(vote.weights) || 1;
  return entries.map(({ label, name, look }) => {
    const weight = weights.get(label) ?? 0;
    const bar = element("div");
    bar.style.width = percent(weight / total, 1);
    bar.style.background = look?.color ?? INK;
    return element(
      "tr",
      { class: label === vote.prediction ? "winner" : "" },
      element("th", { scope: "row", title: name }, look ? swatch(look) : "", name),
      element("td", { class: "bar" }, bar),
      element("td", {}, isUnweighted(vote) ? String(weight) : percent(weight / total)),
    );
  });
}
