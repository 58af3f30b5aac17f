// Comforts only: every page works without this script.

const all = (selector) => [...document.querySelectorAll(selector)];
const proposals = all(".proposal");
const working = document.getElementById("working");
const ticks = all("[type=checkbox][form=selected]:enabled");
const QUEUE = "engram.queue";

function closePopups(except) {
  for (const popup of all(".popup[open]")) popup.open = popup.contains(except);
}

function focusProposal(index) {
  const proposal = proposals[Math.max(0, Math.min(index, proposals.length - 1))];
  proposal?.focus({ preventScroll: true });
  proposal?.scrollIntoView({ block: "nearest" });
}

function focusedProposal() {
  return proposals.findIndex((proposal) => proposal.contains(document.activeElement));
}

function isTyping(element) {
  return element.matches("textarea, select, input:not([type=checkbox])");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    document.querySelector(".popup[open] > summary")?.focus();
    closePopups(null);
  }
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event.target)) return;
  // A letter that misses the field of an open form must decide nothing.
  if (document.querySelector(".popup[open], form[aria-busy]")) return;
  const key = event.key.toUpperCase();
  const index = focusedProposal();
  if (key === "J" || key === "K") return focusProposal(index + (key === "J" ? 1 : -1));

  const shortcut = `[aria-keyshortcuts="${CSS.escape(event.shiftKey ? `Shift+${key}` : key)}"]`;
  const control = (event.shiftKey ? document : proposals[index])?.querySelector(shortcut);
  // A key that is held down must not approve one proposal after another.
  if (control && !event.repeat) {
    event.preventDefault();
    control.click();
  }
});

document.addEventListener("click", (event) => {
  // Beside shortcuts, a stray click must not close a form: the next letter could approve.
  const isStray = proposals.length && !event.target.closest(".popup > summary");
  if (!event.target.form && !isStray) closePopups(event.target);
});

for (const popup of all(".popup")) {
  popup.addEventListener("toggle", () => {
    if (popup.open) popup.querySelector(".field :is(input, textarea, select)")?.focus();
  });
}

document.getElementById("select-all")?.addEventListener("change", (event) => {
  for (const box of ticks) box.checked = event.target.checked;
});

for (const button of all("[data-copies]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = "Copied";
  });
}

for (const input of all("[data-largest]")) {
  input.addEventListener("change", () => {
    const isTooLarge = input.files[0]?.size > input.dataset.largest;
    input.setCustomValidity(isTooLarge ? "This file is too large. Use the command “engram import”." : "");
  });
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if ("downloads" in form.dataset || event.submitter?.formMethod === "dialog") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (proposals.length) rememberQueue(form);
  setTimeout(() => {
    if (form.ariaBusy) working.textContent = "Working… Keep this page open.";
  }, 400);
});

// The back button may bring this page back just as it was left.
window.addEventListener("pageshow", () => {
  for (const form of all("form[aria-busy]")) form.ariaBusy = null;
  working.textContent = "";
});

// A decision loads the queue anew, and others may have changed it. So places are kept by id.
function rememberQueue(form) {
  const ticked = ticks.filter((box) => box.checked);
  const decided = form.closest(".proposal") ?? ticked[0]?.closest(".proposal");
  const ids = proposals.map((proposal) => proposal.id);
  const place = Math.max(0, proposals.indexOf(decided));
  const queue = { read: ids.slice(0, place), unread: ids.slice(place), ticked: ticked.map((box) => box.value) };
  sessionStorage.setItem(QUEUE, JSON.stringify(queue));
}

function resumeQueue({ read, unread, ticked }) {
  // A box's value holds the versions, so one whose proposal has changed loses its tick.
  for (const box of ticks) box.checked ||= ticked.includes(box.value);
  if (document.querySelector(".popup[open]")) return;
  const next = proposals.findIndex(({ id }) => unread.includes(id));
  focusProposal(next >= 0 ? next : proposals.findLastIndex(({ id }) => read.includes(id)) + 1);
}

const queue = JSON.parse(sessionStorage.getItem(QUEUE));
sessionStorage.removeItem(QUEUE);
if (queue) resumeQueue(queue);

// On a phone the navigation scrolls sideways.
const section = document.querySelector(".sidebar [aria-current]");
if (section) section.parentElement.scrollLeft = section.offsetLeft - innerWidth / 3;
