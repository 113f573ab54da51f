// The state of the tab, and the actions that clicks and keys perform on it.

import { ConflictError, sendRequest } from "./api.js";
import { findAction } from "./keys.js";
import { drawPage, findVisibleRow, getElement, isLeaf, paintLabels, paintSelection, scrollToRow } from "./page.js";
import * as panels from "./panels.js";

const [JUNK, TITLE, POST] = [0, 1, 2];
const COMPARISON_DELAY_MS = 150;

let pages, page, table; // `page` is an index of `pages`, and `table` is null until that page has opened.
let labels, storedLabels, modelLabels, differingRows, version;
let undoStack, redoStack;
let selectionPath; // The rows that the selection was widened through. The last one is selected.
let rangeStart; // The leaf at which a range selection starts, or null.
let pendingLabel; // The label that the selection was just given, which follows it as it widens; or null.
let comparisonTimer;

const getModel = () => getElement("models").value;
const getModelName = () => getModel().split(/[\\/]/).at(-1);
const getSelectedRow = () => selectionPath.at(-1) ?? null;
const showError = (error) => panels.showStatus(error.message, true);
const isPost = () => labels.some((label) => label !== JUNK);
const isModified = () => Boolean(table) && labels.some((label, row) => label !== storedLabels[row]);

// Actions run one at a time and in order, however fast the keys are pressed.
let queue = Promise.resolve();
function enqueueAction(action) {
  queue = queue.then(action).catch(showError);
}

function getSelectedRows() {
  const row = getSelectedRow();
  if (rangeStart === null) return row === null ? [] : [row];
  return table.leaves.filter((leaf) => leaf >= Math.min(row, rangeStart) && leaf <= Math.max(row, rangeStart));
}

function renderReply(reply) {
  ({ labels, version } = reply);
  renderDifferences();
  panels.showResult(reply);
  panels.showVerdict(isPost(), table.rejection);
  panels.showStatus(isModified() ? "Unsaved changes" : pages[page].isSaved ? "Saved" : "Not saved yet");
  getElement("undo").disabled = !undoStack.length;
  getElement("redo").disabled = !redoStack.length;
  clearTimeout(comparisonTimer);
  if (isModified() || pages[page].isSaved) comparisonTimer = setTimeout(compareOtherPages, COMPARISON_DELAY_MS);
  else panels.showChanges(null, pages);
}

function renderDifferences() {
  differingRows = paintLabels(table, labels, modelLabels, getModelName());
  panels.showDifferenceCount(differingRows.length);
}

async function compareOtherPages() {
  const comparedLabels = labels;
  const reply = await sendRequest("compare_pages", { page, labels }).catch(showError);
  if (reply && table && labels === comparedLabels) panels.showChanges(reply.changes, pages);
}

// Returns the reply, or null if the user loaded another tab's labels instead.
async function sendLabels(action, newLabels) {
  try {
    return await sendRequest(action, { page, labels: newLabels, version });
  } catch (error) {
    if (!(error instanceof ConflictError)) throw error;
    if (await panels.confirmOverwrite()) return sendRequest(action, { page, labels: newLabels, version: null });
    await loadPage(page);
    return null;
  }
}

async function loadPage(index) {
  clearTimeout(comparisonTimer);
  [page, table, undoStack, redoStack, selectionPath, rangeStart, pendingLabel] = [index, null, [], [], [], null, null];
  location.replace(`#${page + 1}`);
  ({ pages } = await sendRequest("list_pages"));
  panels.showPages(pages, page);
  panels.showResult({ title: "", text: "" });
  panels.showNode(null, null);
  for (const id of ["page", "verdict", "changes", "change-count"]) getElement(id).replaceChildren();
  const reply = await sendRequest("open_page", { page });
  modelLabels = (await sendRequest("classify_page", { page, model: getModel() })).labels;
  [table, storedLabels] = [reply, reply.storedLabels];
  table.leaves = [...table.tags.keys()].filter((row) => isLeaf(table, row));
  drawPage(table);
  renderReply(reply);
  if (isModified()) panels.showStatus("Unsaved changes were restored");
  getElement("page").scrollTop = getElement("result").scrollTop = 0;
  scrollToRow(labels.findIndex((label) => label !== JUNK), "start");
}

async function openPage(index) {
  try {
    if (pages[index] && (!isModified() || (await saveLabels()))) await loadPage(index);
  } finally {
    panels.showPages(pages, page);
  }
}

async function saveLabels() {
  const reply = await sendLabels("save_labels", labels);
  if (!reply) return false;
  [storedLabels, pages[page].isSaved] = [reply.labels, true];
  renderReply(reply);
  panels.showPages(pages, page);
  panels.showStatus(`Saved ${reply.path}`);
  return true;
}

// `updateHistory` runs only if the server has stored the labels.
async function editLabels(newLabels, updateHistory = () => (undoStack.push(labels), (redoStack = []))) {
  const reply = await sendLabels("edit_labels", newLabels);
  if (!reply) return false;
  pendingLabel = null;
  updateHistory();
  renderReply(reply);
  return true;
}

async function labelSelection(label) {
  if (getSelectedRow() === null) return panels.showStatus("Select a node first, with ↓ or a click");
  // A label that directly follows another replaces it, so that one undo reverts both.
  const isRevision = pendingLabel !== null;
  const newLabels = [...(isRevision ? undoStack.at(-1) : labels)];
  for (const row of getSelectedRows()) newLabels.fill(label, row, table.ends[row]);
  if (await editLabels(newLabels, isRevision ? () => {} : undefined)) pendingLabel = label;
}

async function setSelection(path, start = null) {
  [selectionPath, rangeStart] = [path, start];
  const row = getSelectedRow();
  paintSelection(getSelectedRows());
  const details = row === null ? null : await sendRequest("inspect_row", { page, model: getModel(), row });
  panels.showNode(table, row, details, getModelName());
}

function selectRow(row, start = null) {
  pendingLabel = null;
  scrollToRow(row);
  return setSelection([row], start);
}

function moveSelection(step, isRange = false) {
  const row = getSelectedRow();
  if (row === null) return selectRow(findVisibleRow());
  const target = step > 0 ? table.leaves.find((leaf) => leaf >= table.ends[row]) : table.leaves.findLast((leaf) => leaf < row);
  return target === undefined || selectRow(target, isRange ? (rangeStart ?? row) : null);
}

async function resizeSelection(path) {
  await setSelection(path);
  if (pendingLabel !== null) await labelSelection(pendingLabel);
}

async function scrollPage(direction) {
  getElement("page").scrollBy(0, 0.9 * direction * getElement("page").clientHeight);
  if (getSelectedRow() !== null) await selectRow(findVisibleRow());
}

async function loadModelLabels() {
  modelLabels = (await sendRequest("classify_page", { page, model: getModel() })).labels;
  renderDifferences();
  await setSelection(selectionPath, rangeStart);
}

// A button whose ID is a key of this object performs that action.
const actions = {
  labelTitle: () => labelSelection(TITLE),
  labelPost: () => labelSelection(POST),
  labelJunk: () => labelSelection(JUNK),
  toggle: () => labelSelection(labels[table.leaves.find((leaf) => leaf >= getSelectedRow())] === POST ? JUNK : POST),
  async togglePageType() {
    const previous = undoStack.findLast((entry) => entry.some((label) => label !== JUNK));
    await editLabels(isPost() ? labels.map(() => JUNK) : (previous ?? table.predictedLabels));
    if (!isPost() && !table.predictedLabels.includes(POST)) panels.showStatus("To make it a post, label its text Post");
  },
  undo: () => undoStack.length && editLabels(undoStack.at(-1), () => (undoStack.pop(), redoStack.push(labels))),
  redo: () => redoStack.length && editLabels(redoStack.at(-1), () => (redoStack.pop(), undoStack.push(labels))),
  selectNext: () => moveSelection(1),
  selectPrevious: () => moveSelection(-1),
  extendDown: () => moveSelection(1, true),
  extendUp: () => moveSelection(-1, true),
  selectFirst: () => selectRow(table.leaves[0]),
  selectLast: () => selectRow(table.leaves.at(-1)),
  selectParent: () => getSelectedRow() && resizeSelection([...selectionPath, table.parents[getSelectedRow()]]),
  selectChild: () => selectionPath.length > 1 && resizeSelection(selectionPath.slice(0, -1)),
  selectDifference: () =>
    differingRows.length && selectRow(differingRows.find((row) => row > (getSelectedRow() ?? -1)) ?? differingRows[0]),
  deselect: () => ((pendingLabel = null), setSelection([])),
  scrollDown: () => scrollPage(1),
  scrollUp: () => scrollPage(-1),
  acceptModel: () => editLabels(modelLabels),
  switchModel() {
    getElement("models").selectedIndex = (getElement("models").selectedIndex + 1) % getElement("models").length;
    return loadModelLabels();
  },
  async copySelector() {
    if (getSelectedRow() === null) return;
    await navigator.clipboard.writeText(getElement("selector").textContent);
    panels.showStatus("Copied the selector");
  },
  save: saveLabels,
  async saveAndNext() {
    if (!(await saveLabels())) return;
    if (page + 1 < pages.length) await loadPage(page + 1);
    else panels.showStatus("Saved the last page. Press Ctrl-C in the terminal for the command that applies the corrections.");
  },
  openPrevious: () => openPage(page - 1),
  openNext: () => openPage(page + 1),
  openNextBlog: () => openPage(pages.findIndex(({ blog }, index) => index > page && blog !== pages[page].blog)),
  showHelp: () => getElement("help").showModal(),
};

// A page that failed to open can only be left.
const performAction = (name) => enqueueAction(() => (table || name.startsWith("open")) && actions[name]());

for (const name of Object.keys(actions)) {
  getElement(name)?.addEventListener("click", (event) => {
    if (event.detail) event.currentTarget.blur(); // Otherwise Enter would press the button again.
    performAction(name);
  });
}
addEventListener("keydown", (event) => {
  const name = findAction(event);
  if (!name) return;
  event.preventDefault();
  performAction(name);
});
getElement("page").addEventListener("click", ({ target, shiftKey }) => {
  const box = target.closest("[data-row]");
  enqueueAction(async () => {
    if (!box?.isConnected) return;
    pendingLabel = null;
    await setSelection([Number(box.dataset.row)]);
    // A click between nodes is often a miss, so it relabels nothing.
    if (!shiftKey && box.matches(".leaf")) await actions.toggle();
  });
});
getElement("changes").addEventListener("click", ({ target }) => {
  if (target.dataset.page) enqueueAction(() => openPage(Number(target.dataset.page)));
});
getElement("pages").addEventListener("change", ({ target }) => {
  const index = Number(target.value);
  target.blur();
  enqueueAction(() => openPage(index));
});
getElement("models").addEventListener("change", ({ target }) => {
  target.blur();
  enqueueAction(() => table && loadModelLabels());
});
for (const button of document.querySelectorAll("dialog button")) {
  button.addEventListener("click", () => button.closest("dialog").close(button.value));
}

enqueueAction(async () => {
  const overview = await sendRequest("list_pages");
  getElement("models").replaceChildren(...overview.models.map((name) => new Option(name)));
  const candidates = [
    Number(location.hash.slice(1)) - 1,
    overview.pages.findIndex(({ hasDraft }) => hasDraft),
    overview.pages.findIndex(({ isSaved }) => !isSaved),
  ];
  await loadPage(candidates.find((index) => overview.pages[index]) ?? 0);
});
