// Reading a command's usage line, such as "<key> [add|remove] [time:<time>]", to tell what may come next.

/**
 * A slot is one place in the line. Its forms are what may stand there: a word such as "to", a
 * placeholder such as "@<member>", or either after a label, as in "time:<time>".
 * @typedef {{ forms: string[], optional: boolean, repeats: boolean }} Slot
 */

/**
 * Splits text at each separator that is outside all brackets and quotes.
 * @param {string} text
 * @param {string} separator
 */
function split(text, separator) {
  const parts = [""];
  let [depth, quoted] = [0, false];
  for (const c of text) {
    if (c === '"') quoted = !quoted;
    if ("[<".includes(c)) depth++;
    if ("]>".includes(c)) depth--;
    if (c === separator && depth === 0 && !quoted) parts.push("");
    else parts[parts.length - 1] += c;
  }
  return parts.filter(Boolean);
}

/**
 * Returns the forms of a word: "per:member|room" has "per:member" and "per:room".
 * @param {string} word
 */
function formsOf(word) {
  const label = labelOf(word);
  return split(word, "|").map((form) => (labelOf(form) ? form : label + form));
}

/**
 * Returns such as "time:", or "".
 * @param {string} word
 */
export const labelOf = (word) => /^[a-z_-]+:/.exec(word)?.[0] ?? "";

/**
 * @param {string} usage
 * @returns {Slot[]}
 */
function slotsOf(usage, optional = false) {
  /** @type {Slot[]} */
  const slots = [];
  /** The slot at which the alternatives begin, and whether the next word is one of them. */
  let [fork, joins] = [/** @type {Slot | undefined} */ (undefined), false];
  for (const token of split(usage, " ")) {
    const word = token.replace(/…$/, "");
    if (word === "|") {
      fork ??= slots.findLast((s) => s.forms.every((form) => !form.includes("<"))) ?? slots.at(-1);
      if (slots.at(-1)?.forms.some(labelOf)) fork = slots.at(-1);
      joins = true;
    } else if (word) {
      const inner = /^\[.*\]$/.test(word) ? slotsOf(word.slice(1, -1), true) : undefined;
      const next = inner ?? [{ forms: formsOf(word), optional: optional || !!fork, repeats: false }];
      if (joins) fork?.forms.push(...(next.shift()?.forms ?? []));
      slots.push(...next);
      joins = false;
    }
    const last = slots.at(-1);
    if (last && word !== token) last.repeats = true;
  }
  return slots;
}

/**
 * @param {string} form
 * @param {string} word
 */
function fits(form, word) {
  if (labelOf(form)) return word.startsWith(labelOf(form));
  if (form.startsWith("@")) return /^[@#\d]/.test(word);
  return form.includes("<") || form === word;
}

/**
 * Returns the forms that may follow these words.
 * @param {string} usage
 * @param {string[]} words
 */
export function formsAfter(usage, words) {
  const slots = slotsOf(usage);
  // Options come in any order, so they take no place.
  const options = slots.filter((s) => s.optional && s.forms.every(labelOf));
  /** Returns the slots from one on, up to the first that must be filled. */
  const open = (/** @type {number} */ from) => {
    const needed = slots.findIndex((s, i) => i >= from && !s.optional);
    return slots.slice(from, needed < 0 ? undefined : needed + 1);
  };
  let next = open(0);
  for (const word of words) {
    const takes = (/** @type {Slot} */ s) => s.forms.some((form) => fits(form, word));
    const option = options.find(takes);
    if (option) {
      if (!option.repeats) next = next.filter((s) => s !== option);
      continue;
    }
    const named = next.filter((s) => s.forms.includes(word));
    const taken = named.length > 0 ? named : next.filter(takes);
    next = taken.flatMap((s) => [...(s.repeats ? [s] : []), ...open(slots.indexOf(s) + 1)]);
  }
  return [...new Set(next.flatMap((s) => s.forms))];
}
