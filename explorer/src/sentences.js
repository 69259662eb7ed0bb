// Readings in words. Whatever the page says of a model comes from its results, here.

import { max, range, rollup } from "d3-array";
import { counted } from "./dom.js";
import { alias } from "./library.js";
import { explainAlike, followed } from "./reading.js";
import { plain, signed } from "./scale.js";

/** @typedef {import("./library.js").Entry} Entry */
/** @typedef {import("./engine.js").Shape} Shape */
/** @typedef {import("./reading.js").Reading} Reading */
/** @typedef {import("./reading.js").Prediction} Prediction */

/** A sentence lists no more than this many things. */
const LISTED = 4;

/**
 * @param {string[]} parts
 * @returns {string}
 */
function listed(parts) {
  const more = parts.length > LISTED ? ` and ${parts.length - LISTED} more` : "";
  return parts.slice(0, LISTED).join(", ") + more;
}

/**
 * @param {number} probability
 * @returns {string}
 */
export function percent(probability) {
  return `${(100 * probability).toFixed(1)}%`;
}

/**
 * A class, label or target, by its meaning where the examples give one.
 * @param {Entry} entry
 * @param {number} output
 * @returns {string}
 */
export function title({ model, home }, output) {
  const name = model.classes[output];
  const noun = { classify: "class", "multi-label": "label", regress: "target" }[model.task];
  return alias(home?.classes, name) ?? (/^-?\d+$/.test(name) ? `${noun} ${name}` : name);
}

/**
 * @param {string} pattern
 * @returns {string}
 */
export function patternTitle(pattern) {
  return pattern.replace(/^(motif|degree)$/, (name) => name[0].toUpperCase() + name.slice(1));
}

/**
 * @param {Shape} shape
 * @param {[number, number]} ends
 * @returns {string}
 */
export function edgeName({ ids, directed }, ends) {
  return ends.map((end) => ids[end]).join(directed ? "→" : "–");
}

/**
 * @param {Reading} reading
 * @param {Prediction} prediction
 * @returns {string}
 */
export function predicted({ entry, explained }, { logits, probabilities, class: chosen }) {
  if (!probabilities) return `${title(entry, explained)} = ${plain(logits[explained])}`;
  const output = chosen ?? explained;
  return `${title(entry, output)}, ${percent(probabilities[output])}`;
}

/**
 * @param {Reading} reading
 * @param {Shape} shape
 * @param {string} [truth]
 * @returns {string}
 */
export function verdict(reading, shape, truth) {
  const { entry, prediction, byNode, question } = reading;
  if (!prediction) {
    if (entry.model.task !== "classify") return `${title(entry, reading.explained)} of each node`;
    const counts = rollup(
      byNode ?? [],
      (nodes) => nodes.length,
      (node) => node.class ?? 0,
    );
    const classes = range(entry.model.classes.length).filter((output) => counts.has(output));
    return listed(classes.map((output) => `${title(entry, output)}: ${counts.get(output)}`));
  }
  const words = predicted(reading, prediction);
  if (question.node !== undefined) return `node ${shape.ids[question.node]}: ${words}`;
  const right = entry.model.classes.findIndex((name) => name === truth);
  if (right < 0 || prediction.class === undefined) return words;
  return `${words} (${right === prediction.class ? "correct" : `wrong: ${title(entry, right)}`})`;
}

/**
 * What the shares add up to.
 * @param {Reading} reading
 * @returns {string}
 */
function subject({ entry, explained, versus }) {
  const name = title(entry, explained);
  if (versus !== undefined) return `margin of ${name} over ${title(entry, versus)}`;
  return `${entry.model.task === "regress" ? "value" : "logit"} of ${name}`;
}

/**
 * How the margin comes about.
 * @param {Reading} reading
 * @returns {string}
 */
export function sum(reading) {
  const { margin, contrast_offset: offset, exact } = reading.answer;
  if (margin === undefined) return "Select a node to see what its prediction rests on.";
  const parts = [margin, margin - (offset ?? 0), offset ?? 0];
  const [total, nodes, rest] = parts.map((part) => signed(part, (max(parts, Math.abs) ?? 0) / 10));
  const start = `The ${subject(reading)} is ${total}`;
  if (offset === undefined) return `${start}.`;
  const decides = (margin - offset) * margin < 0 && reading.entry.model.task !== "regress";
  const kind = exact ? "bias" : "offset (the head is linearised at this graph)";
  const noun = reading.source.document.form === "smiles" ? "atoms" : "nodes";
  return `${start}: ${nodes} from the ${noun}, and ${rest} ${kind}${decides ? ", which decides" : ""}.`;
}

/**
 * What an edit did to one model's prediction.
 * @param {string} deed
 * @param {{reading: Reading, shape: Shape}} before
 * @param {{reading: Reading, shape: Shape}} after
 * @returns {{text: string, flipped: boolean}}
 */
export function change(deed, before, after) {
  const [old, now] = [before.reading, after.reading];
  if (!old.prediction || !now.prediction) {
    const earlier = new Map(before.shape.ids.map((id, place) => [id, old.byNode?.[place].class]));
    const others = after.shape.ids.filter(
      (id, place) => earlier.has(id) && earlier.get(id) !== now.byNode?.[place].class,
    );
    const which = `${counted(others.length, "node")} changed class (${listed(others)})`;
    const outcome = others.length > 0 ? which : "no node changed class";
    const text = now.entry.model.task === "classify" ? `${deed}: ${outcome}.` : `${deed}.`;
    return { text, flipped: others.length > 0 };
  }
  const isValue = !now.prediction.probabilities;
  const outcome = isValue
    ? plain(now.prediction.logits[now.explained])
    : predicted(now, now.prediction);
  let text = `${deed}: ${predicted(old, old.prediction)} → ${outcome}`;
  const isAlike = explainAlike(old, now);
  if (isAlike && now.versus !== undefined) {
    const margins = [old.answer.margin, now.answer.margin];
    text += ` (margin ${margins.map((margin) => signed(margin, Math.abs(margin))).join(" → ")})`;
  }
  const decision = (/** @type {Prediction} */ { class: chosen, logits, probabilities }) =>
    chosen ?? (probabilities && logits[now.explained] > 0);
  const flipped = decision(old.prediction) !== decision(now.prediction);
  text += flipped ? ". The prediction flipped." : ".";
  if (!isAlike && !now.byNode) {
    const against =
      now.versus === undefined ? "" : `, and blue for ${title(now.entry, now.versus)}`;
    text += ` Red now speaks for ${title(now.entry, now.explained)}${against}.`;
  }
  return { text, flipped };
}

/**
 * @param {Reading} reading
 * @param {Shape} shape
 * @param {import("./counterfactual.js").Found | Error} [outcome]
 * @returns {string}
 */
export function counterfactual({ entry, explained, source }, shape, outcome) {
  if (!outcome) return "Searching…";
  if (outcome instanceof Error) return `The search failed: ${outcome.message}.`;
  const noun = source.document.form === "smiles" ? "bond" : "edge";
  const { removed, counterfactual: found } = outcome;
  if (!removed || !found) return `No removal of ${noun}s that was tried flips it.`;
  const name = title(entry, explained);
  let result = `${found.class === 1 ? "" : "not "}${name}`;
  if (entry.model.task === "regress") result = `${name} = ${plain(found.logits[explained])}`;
  else if (entry.model.task === "classify" && found.logits.length > 1) {
    result = title(entry, found.class);
  }
  const proof = found.smallest ? " No fewer will do." : " That is the fewest found.";
  const edges = listed(removed.map((ends) => edgeName(shape, ends)));
  return `Without ${counted(removed.length, noun)} (${edges}) it says ${result}.${removed.length > 1 ? proof : ""}`;
}

/**
 * What the readings of one graph show together.
 * @param {Reading[]} readings
 * @param {string} [pattern] The ground truth that is ringed, while the graph is as it came.
 * @returns {string}
 */
export function summary(readings, pattern) {
  const judges = readings.filter(({ answer }) => answer.class !== undefined);
  const answerOf = (/** @type {Reading} */ { entry, answer }) => title(entry, answer.class);
  const sentences = [];
  const [a, b] = judges;
  if (b && a.entry.model.classes.join("\n") === b.entry.model.classes.join("\n")) {
    sentences.push(
      a.answer.class === b.answer.class
        ? `Both say ${answerOf(a)}.`
        : `They disagree: ${a.entry.name} says ${answerOf(a)}, and ${b.entry.name} says ${answerOf(b)}.`,
    );
  }

  const needs = judges.filter(({ answer }) => pattern && Object.hasOwn(answer.needed, pattern));
  if (pattern && needs.length > 0) {
    const clauses = needs.map((reading) => {
      const [changed, all] = reading.answer.needed[pattern];
      const { name } = reading.entry;
      if (changed === 0) return `${name} still says ${answerOf(reading)}`;
      return `${name} changes its answer ${changed === all ? "every time" : `for ${changed} of them`}`;
    });
    const all = needs[0].answer.needed[pattern][1];
    const which = all === 1 ? "the one edge" : `any one of the ${all} edges`;
    sentences.push(`Without ${which} between ringed nodes, ${clauses.join(", and ")}.`);
  }

  const followers = readings.flatMap((reading) => {
    const best = followed(reading);
    const rivals = [...reading.plausibility.values()].filter((area) => area !== null);
    if (best === undefined || rivals.length < 2) return [];
    return [{ name: reading.entry.name, best: patternTitle(best) }];
  });
  const matches = followers.map(({ name, best }) => `${best} for ${name}`);
  if (followers.length === 2 && followers[0].best === followers[1].best) {
    sentences.push(`The colours of both best match ${followers[0].best}.`);
  } else if (matches.length > 0)
    sentences.push(`The colours best match ${matches.join(", and ")}.`);
  return sentences.join(" ");
}
