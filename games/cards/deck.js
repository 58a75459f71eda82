// The deck, which all tables share: the printed cards of game.yaml, and those that members have added.

/** @typedef {{card: number, text: string, by: number}} Added */
/** @typedef {{added: Added[], lastCard: number, drawn: number[]}} Deck */
/** @typedef {import("./veratown").G<{deck: Deck}>} G */
/** @typedef {import("./veratown").Member} Member */

/** game.yaml has the texts card1 to card12. */
const PRINTED = 12;
const MAX_ADDED = 200;
const MAX_LENGTH = 200;

/** Added cards are numbered from 101, which leaves room for more printed ones. @type {Deck} */
export const newDeck = { added: [], lastCard: 100, drawn: [] };

/** Returns a card's number and its text. None comes twice until all have been drawn. @param {G} g */
export function drawCard(g) {
  const { deck } = g.state;
  const all = [...Array.from({ length: PRINTED }, (_, i) => i + 1), ...deck.added.map(({ card }) => card)];
  if (all.every((card) => deck.drawn.includes(card))) deck.drawn = [];
  const card = g.pick(all.filter((card) => !deck.drawn.includes(card)));
  deck.drawn.push(card);
  const added = deck.added.find((other) => other.card === card);
  // A member's words are only ever a value, and are shown with their name so that nobody takes them for the game's.
  const text = added ? g.text("added_card", { text: added.text, name: g.member(added.by) }) : g.text(`card${card}`);
  return { card, text };
}

/** @param {G} g @param {Member} member @param {string} text */
export function addCard(g, member, text) {
  const { deck } = g.state;
  if ([...text].length > MAX_LENGTH) return g.tell(member, g.text("too_long", { limit: MAX_LENGTH }));
  const own = deck.added.filter(({ by }) => by === member.number).length;
  if (deck.added.length >= MAX_ADDED || (own >= g.inputs.own_cards && !member.admin)) {
    return g.tell(member, g.text("too_many"));
  }
  deck.lastCard++;
  deck.added.push({ card: deck.lastCard, text: text.replace(/\s+/g, " "), by: member.number });
  g.tell(member, g.text("added", { card: deck.lastCard }));
}

/** @param {G} g @param {Member} member @param {number} card */
export function removeCard(g, member, card) {
  const { deck } = g.state;
  if (!deck.added.some((other) => other.card === card)) return g.tell(member, g.text("no_card"));
  deck.added = deck.added.filter((other) => other.card !== card);
  g.tell(member, g.text("removed", { card }));
}
