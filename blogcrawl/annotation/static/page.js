// Draws a page from its node table. Its text is untrusted, and only ever becomes text nodes.

export const LABEL_NAMES = ["Junk", "Title", "Post"];
export const getElement = (id) => document.getElementById(id);

const MAX_DEPTH = 100; // Deeper nesting can crash a browser.
const MAX_FRAMED_DEPTH = 12;
const RIGHT_TO_LEFT_LETTERS = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Adlam}]/gu;
let boxes = [];

export const isLeaf = (table, row) => table.ends[row] === row + 1;
const hasOneChild = (table, row) => table.ends[row + 1] === table.ends[row];

// dir="auto" follows the first letter, which may belong to a Latin name in a right-to-left sentence.
export function setText(element, text) {
  const sample = text.slice(0, 500);
  const rightToLeftCount = sample.match(RIGHT_TO_LEFT_LETTERS)?.length ?? 0;
  element.dir = rightToLeftCount && 3 * rightToLeftCount > sample.match(/\p{L}/gu)?.length ? "rtl" : "ltr";
  element.textContent = text;
  return element;
}

export const createElement = (tag, text = "", className = "") =>
  Object.assign(setText(document.createElement(tag), text), { className });

export function drawPage(table) {
  const isShortLink = (row) => table.isLink[row] && table.texts[row].length < 40;
  const hasProse = table.texts.map((text, row) => text !== "" && !isShortLink(row));
  for (let row = hasProse.length - 1; row; row--) hasProse[table.parents[row]] ||= hasProse[row];
  const depths = [];
  boxes = [];
  table.tags.forEach((tag, row) => {
    const parent = table.parents[row];
    const isWrapper = hasOneChild(table, row);
    const depth = row ? depths[parent] : 0;
    depths[row] = depth + 1;
    if (row && !isLeaf(table, row) && (depth > MAX_DEPTH || (isWrapper && hasOneChild(table, parent)))) {
      [boxes[row], depths[row]] = [boxes[parent], depth];
      return;
    }
    const text = table.texts[row];
    const box = isLeaf(table, row)
      ? createElement("div", text || (row ? `Image or media ${table.mediaNames[row]}` : "This page shows no text."), "leaf")
      : createElement("div", "", "group");
    Object.assign(box.dataset, { row, tag, id: table.ids[row] });
    const classes = isLeaf(table, row)
      ? { media: !text, code: table.isPreformatted[row], link: table.isLink[row] }
      : { framed: !isWrapper && depth > 1 && depth < MAX_FRAMED_DEPTH, inline: !isWrapper && !hasProse[row] };
    for (const [name, isSet] of Object.entries(classes)) box.classList.toggle(name, isSet);
    boxes[row] = box;
    if (row) boxes[parent].append(box);
  });
  getElement("page").replaceChildren(boxes[0]);
}

// Returns the rows that the model labels differently.
export function paintLabels(table, labels, modelLabels, modelName) {
  const differingRows = [];
  labels.forEach((label, row) => {
    if (!isLeaf(table, row)) return;
    const { dataset } = boxes[row];
    if (dataset.label !== LABEL_NAMES[label]) dataset.label = LABEL_NAMES[label];
    if (table.texts[row] && modelLabels[row] !== label) {
      dataset.difference = `${modelName}: ${LABEL_NAMES[modelLabels[row]]}`;
      differingRows.push(row);
    } else delete dataset.difference;
  });
  return differingRows;
}

export function paintSelection(rows) {
  for (const box of getElement("page").querySelectorAll(".selected")) box.classList.remove("selected");
  for (const row of rows) boxes[row].classList.add("selected");
}

export function scrollToRow(row, block = "nearest") {
  boxes[row]?.scrollIntoView({ block });
}

// Returns the first leaf that is in view, or undefined.
export function findVisibleRow() {
  const top = getElement("page").getBoundingClientRect().top;
  const leaves = [...getElement("page").querySelectorAll(".leaf")];
  const leaf = leaves.find((box) => box.getBoundingClientRect().top >= top) ?? leaves.at(-1);
  return leaf && Number(leaf.dataset.row);
}
