// Puts back what was typed when a form is refused, asks before what cannot be undone, and
// takes a double click for one.
const KEY = "typed";
const DOUBLE_CLICK_MS = 1000;
const { user } = document.body.dataset;

// Hidden fields say what the page showed, and a required tick is consent to that: both must be new.
const isKept = ({ name, type, required }) =>
  name && !["hidden", "password", "file", "submit", "button", "fieldset"].includes(type) && !(type === "checkbox" && required);
const isTick = ({ type }) => type === "checkbox" || type === "radio";
const controlsOf = (form) => [...form.elements].filter(isKept);
const keyOf = (control) => (isTick(control) ? `${control.name}=${control.value}` : control.name);
const kindOf = (form) => [form.getAttribute("action"), ...new Set(controlsOf(form).map(({ name }) => name))].join();
const formsOf = (kind) => [...document.forms].filter((form) => kindOf(form) === kind);

// Undefined for a control that was left alone, which may have a newer value by the time it is back.
function typedIn(control) {
  if (isTick(control)) return control.checked === control.defaultChecked ? undefined : control.checked;
  if (!control.options) return control.value === control.defaultValue ? undefined : control.value;
  const isChanged = [...control.options].some((option) => option.selected !== option.defaultSelected);
  return isChanged ? [...control.selectedOptions].map(({ value }) => value) : undefined;
}

function keep({ target: form }) {
  if (!(form instanceof HTMLFormElement) || location.pathname.startsWith("/accounts/")) return;
  const kind = kindOf(form);
  const typed = Object.fromEntries(controlsOf(form).map((control) => [keyOf(control), typedIn(control)]));
  sessionStorage.setItem(KEY, JSON.stringify({ user, page: location.pathname, kind, nth: formsOf(kind).indexOf(form), typed }));
}

function putBack(form, typed) {
  for (const control of controlsOf(form).filter((each) => Object.hasOwn(typed, keyOf(each)))) {
    const value = typed[keyOf(control)];
    if (control.options) for (const option of control.options) option.selected = value.includes(option.value);
    else control[isTick(control) ? "checked" : "value"] = value;
    control.closest("details")?.setAttribute("open", "");
    control.dispatchEvent(new Event("change", { bubbles: true }));
  }
}

let sent = {};
function isDouble({ target: form, submitter, timeStamp, defaultPrevented }) {
  if (defaultPrevented || form.getAttribute("method") !== "post") return false;
  const last = sent;
  sent = { submitter, timeStamp };
  return last.submitter === submitter && timeStamp - last.timeStamp < DOUBLE_CLICK_MS;
}

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question ? !confirm(question) : isDouble(event)) event.preventDefault();
  else keep(event);
});
document.addEventListener("htmx:beforeSend", keep);

// After the page's other scripts, which listen for changes.
document.addEventListener("DOMContentLoaded", () => {
  const kept = JSON.parse(sessionStorage.getItem(KEY));
  if (!kept) return;
  kept.isRefused ||= Boolean(document.querySelector("main > .notice.error[role=status]"));
  if (location.pathname.startsWith("/accounts/")) return sessionStorage.setItem(KEY, JSON.stringify(kept));
  sessionStorage.removeItem(KEY);
  const form = formsOf(kept.kind)[kept.nth];
  if (form && kept.isRefused && kept.page === location.pathname && kept.user === user) putBack(form, kept.typed);
});
