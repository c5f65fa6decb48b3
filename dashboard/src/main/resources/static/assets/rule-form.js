// Shows the fields that apply, grows lists, and asks what a rate rule would have refused.

import { renew } from "./forms.js";
import { load } from "./requests.js";

const form = document.getElementById("rule-form");

function valueOf(name) {
  const control = form.querySelector(`[name="${name}"]`);
  return control.type === "checkbox" ? String(control.checked) : control.value;
}

function showWhatApplies() {
  for (const field of form.querySelectorAll("[data-when]")) {
    field.hidden = !field.dataset.when.split(" ").every((condition) => {
      const [name, values] = condition.split("=");
      return values.split("|").includes(valueOf(name));
    });
    field.querySelector("input, select, textarea").disabled = field.hidden;
  }
}

/** Keeps an empty row at the end of a list. */
function growList(event) {
  const row = event.target.closest(".row");
  if (!row || row.nextElementSibling || !event.target.matches("input, textarea")) return;
  const next = row.cloneNode(true);
  const number = row.parentElement.children.length;
  for (const field of next.querySelectorAll(".field")) {
    const control = field.querySelector("input, select, textarea");
    control.name = control.name.replace(/\[\d+]/, `[${number}]`);
    control.id = field.querySelector("label").htmlFor = control.id.replace(/-\d+-/, `-${number}-`);
    if (control.matches("input, textarea")) control.value = "";
  }
  row.after(next);
}

const preview = document.getElementById("preview");
let previewTimer;
let latestPreview = 0;

async function showPreview() {
  const ticket = ++latestPreview;
  if (!(await renew(form))) return;
  const response = await load(preview.dataset.url, { method: "POST", body: new URLSearchParams(new FormData(form)) });
  const answer = response && new DOMParser().parseFromString(await response.text(), "text/html");
  if (answer && ticket === latestPreview) preview.replaceChildren(...answer.body.childNodes);
}

form.addEventListener("input", (event) => {
  showWhatApplies();
  growList(event);
  clearTimeout(previewTimer);
  if (preview) previewTimer = setTimeout(showPreview, 250);
});
form.addEventListener("change", showWhatApplies);

showWhatApplies();
if (preview) showPreview();
const inputs = [...form.querySelectorAll("input[type=text]:enabled")];
if (!document.getElementById("conflict")) {
  (form.querySelector("[aria-invalid=true]") ?? inputs.find((input) => !input.value))?.focus();
}
