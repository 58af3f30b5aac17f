// Comforts only: every page works without this script.

const all = (selector) => [...document.querySelectorAll(selector)];
const proposals = all(".proposal");
const working = document.getElementById("working");
const PLACE = "engram.place";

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
  return element.matches("textarea, select, input:not([type=checkbox]), .popup > form *");
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.target.closest(".popup")?.querySelector("summary").focus();
    closePopups(null);
  }
  if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event.target)) return;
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
  if (!event.target.form) closePopups(event.target);
});

for (const popup of all(".popup")) {
  popup.addEventListener("toggle", () => {
    if (popup.open) popup.querySelector(".field :is(input, textarea, select)")?.focus();
  });
}

document.getElementById("select-all")?.addEventListener("change", (event) => {
  for (const box of all("[type=checkbox][name=proposal]")) box.checked = event.target.checked;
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
  if ("downloads" in form.dataset) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  if (focusedProposal() >= 0) sessionStorage.setItem(PLACE, focusedProposal());
  setTimeout(() => {
    if (form.ariaBusy) working.textContent = "Working… Keep this page open.";
  }, 400);
});

// The back button may bring this page back just as it was left.
window.addEventListener("pageshow", () => {
  for (const form of all("form[aria-busy]")) form.ariaBusy = null;
  working.textContent = "";
});

// After a decision, go on with the proposal that has taken its place.
const place = sessionStorage.getItem(PLACE);
sessionStorage.removeItem(PLACE);
if (place && !document.querySelector("[role=alert]")) focusProposal(Number(place));

// On a phone the navigation scrolls sideways.
const section = document.querySelector(".sidebar [aria-current]");
if (section) section.parentElement.scrollLeft = section.offsetLeft - innerWidth / 3;
