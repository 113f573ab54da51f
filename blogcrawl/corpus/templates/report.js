const table = document.querySelector("#blogs");
const collator = new Intl.Collator("en");

/** Sorts the rows by the column of `heading`, reversing the order if they are already ascending. */
function sortRows(heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const cell of heading.parentElement.cells) cell.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const entries = Array.from(table.tBodies[0].rows, (row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: cell.dataset.key ?? cell.textContent };
  });
  const isNumeric = entries.every(({ key }) => !Number.isNaN(Number(key)));
  entries.sort((a, b) => sign * (isNumeric ? a.key - b.key : collator.compare(a.key, b.key)));
  table.tBodies[0].replaceChildren();
  for (const { row } of entries) table.tBodies[0].append(row);
}

table.tHead.addEventListener("click", (event) => sortRows(event.target.closest("th")));
