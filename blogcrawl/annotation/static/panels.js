// Fills the header and the panels beside the page.

import { createElement, getElement, isLeaf, setText } from "./page.js";

export function showStatus(message, isError = false) {
  getElement("status").textContent = message;
  getElement("status").classList.toggle("error", isError);
}

export function showPages(pages, currentIndex) {
  const groups = Map.groupBy(pages.entries(), ([, page]) => page.blog);
  getElement("pages").replaceChildren(
    ...[...groups].map(([blog, entries]) => {
      const group = Object.assign(document.createElement("optgroup"), { label: blog });
      for (const [index, { name, isSaved, confidence }] of entries) {
        const suffix = confidence === null ? "" : ` (confidence ${confidence.toFixed(2)})`;
        group.append(new Option(`${isSaved ? "✓ " : ""}${name}${suffix}`, index));
      }
      return group;
    }),
  );
  getElement("pages").value = currentIndex;
  const blogNumber = [...groups.keys()].indexOf(pages[currentIndex].blog) + 1;
  const blogProgress = groups.size > 1 ? `, blog ${blogNumber}/${groups.size}` : "";
  getElement("progress").textContent = `Page ${currentIndex + 1}/${pages.length}${blogProgress}`;
  getElement("openPrevious").disabled = currentIndex === 0;
  getElement("openNext").disabled = currentIndex === pages.length - 1;
  getElement("openNextBlog").hidden = groups.size === 1;
  getElement("openNextBlog").disabled = blogNumber === groups.size;
}

export function showResult({ title, text }) {
  setText(getElement("result-title"), title);
  const paragraphs = text ? text.split("\n\n") : [];
  const fragment = document.createDocumentFragment();
  for (const paragraph of paragraphs) fragment.append(createElement("p", paragraph));
  getElement("result-text").replaceChildren(fragment);
  getElement("length").textContent = `${text.length.toLocaleString("en")} characters`;
}

// `rejection` is the model's reason why the page is not a post, or null.
export function showVerdict(isPost, rejection) {
  const verdict = getElement("verdict");
  const prediction = rejection ? `The model rejects it: ${rejection}.` : isPost ? "" : "The model takes it for a post.";
  verdict.replaceChildren(createElement("strong", isPost ? "This page is a post. " : "This page is not a post. "), prediction);
  verdict.dataset.label = isPost ? "Post" : "Junk";
  getElement("page-type").textContent = isPost ? "Not a post" : "Is a post";
}

export function showDifferenceCount(count) {
  getElement("difference-count").textContent = count ? `differs on ${count}` : "agrees";
  getElement("selectDifference").disabled = getElement("acceptModel").disabled = !count;
}

function describeChange({ titles, rejections, removed, added }) {
  if (Boolean(rejections[0]) !== Boolean(rejections[1])) {
    return [rejections[1] ? createElement("del", "No longer a post") : createElement("ins", "Now a post")];
  }
  if (rejections[1]) return [];
  const title = titles[0] === titles[1] ? [] : [createElement("del", `Title: ${titles[0]}`), createElement("ins", `Title: ${titles[1]}`)];
  return [...title, ...removed.map((line) => createElement("del", line)), ...added.map((line) => createElement("ins", line))];
}

// `changes` is null while there is no correction.
export function showChanges(changes, pages) {
  const entries = (changes ?? []).map((change) => [change, describeChange(change)]).filter(([, lines]) => lines.length);
  getElement("change-count").textContent = changes?.length ? `${entries.length} of ${changes.length} change` : "";
  getElement("changes").dataset.placeholder = !changes
    ? "Correct this page to see how the blog's other pages change."
    : changes.length ? "These labels change none of the other pages that are open." : "No other unsaved page of this blog is open.";
  getElement("changes").replaceChildren(
    ...entries.map(([change, lines]) => {
      const button = createElement("button", change.titles[1] || pages[change.page].name);
      button.dataset.page = change.page;
      const entry = createElement("div");
      entry.append(button, ...lines);
      return entry;
    }),
  );
}

// `row` is null if nothing is selected.
export function showNode(table, row, details, modelName) {
  getElement("hint").hidden = row !== null;
  getElement("node").hidden = row === null;
  if (row === null) return;
  const tag = table.tags[row] === "#text" ? `text in <${table.tags[table.parents[row]]}>` : `<${table.tags[row]}>`;
  getElement("node-name").textContent = `ID ${table.ids[row]} · ${tag} ${table.classNames[row]}`;
  getElement("selector").textContent = details.selector;
  const probabilities = Object.entries(details.probabilities ?? {})
    .sort((first, second) => second[1] - first[1])
    .map(([label, probability]) => `${label} ${Math.round(100 * probability)}%`);
  getElement("probabilities").textContent = !isLeaf(table, row)
    ? `It contains ${table.ends[row] - row - 1} nodes.`
    : probabilities.length
      ? `${modelName}: ${probabilities.join(", ")}.${details.rules?.length === 0 ? " No rule fired." : ""}`
      : "The classifier skips this part of the page.";
  getElement("rules").replaceChildren(...(details.rules ?? []).map((rule) => createElement("li", rule)));
  getElement("features").replaceChildren(
    ...Object.entries(details.features).map(([name, value]) => {
      const pair = createElement("div");
      pair.append(createElement("dt", name), createElement("dd", String(value)));
      return pair;
    }),
  );
}

// Resolves to whether the user chose to overwrite the other tab's labels.
export function confirmOverwrite() {
  const dialog = getElement("conflict");
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "overwrite"), { once: true });
  });
}
