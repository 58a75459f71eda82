// Signing in and out.

import { forgetToken, get, hasToken, keepToken, messageOf, Problem } from "./api.js";
import { $, input, onSubmit, say } from "./dom.js";
import { newest } from "./pace.js";
import { update } from "./state.js";
import { follow } from "./stream.js";

/** @import { Session } from "./types.js" */

const REFUSED = "The bot does not accept that token. It may be cut short, revoked, or from another town.";

const nextSession = newest();

/** @param {string} why */
function showForm(why) {
  nextSession();
  $("app").hidden = true;
  $("sign-in").hidden = false;
  document.querySelector("dialog")?.close(); // a modal would keep the form from taking input
  say($("token-error"), why);
  input("token").select();
  input("token").focus();
}

async function signIn() {
  const signal = nextSession();
  try {
    /** @type {Session} */
    const session = await get("/session", {}, signal);
    const readOnly = session.role !== "admin";
    document.body.classList.toggle("read-only", readOnly);
    say($("who"), readOnly ? `${session.name} (read-only)` : session.name);
    input("token").value = "";
    $("sign-in").hidden = true;
    $("app").hidden = false;
    update({ session, draft: null });
    follow(signal);
  } catch (error) {
    if (signal.aborted) return;
    showForm(
      error instanceof Problem && error.status === 0 ? "The bot did not answer. Is it running?" : messageOf(error),
    );
  }
}

/** Moves a link's token out of the address, so that it is not bookmarked or shown. */
function takeToken() {
  if (!location.hash.startsWith("#token=")) return false;
  keepToken(location.hash);
  history.replaceState(null, "", location.pathname);
  return true;
}

export function startSession() {
  onSubmit("token-form", () => {
    keepToken(input("token").value);
    signIn();
  });
  $("sign-out").addEventListener("click", () => {
    forgetToken();
    location.reload();
  });
  addEventListener("unauthorized", () => {
    forgetToken();
    showForm(REFUSED);
  });
  addEventListener("hashchange", () => takeToken() && signIn());
  takeToken();
  if (hasToken()) signIn();
  else showForm("");
}
