/** The rows that are highlighted in every panel, identified by their row numbers in the file. */
export class RowSelection {
  /** @type {Set<number>} */
  selectedRows = new Set();
  /** @type {number | null} */
  hoveredRow = null;
  #onChange;

  /** @param {() => void} onChange */
  constructor(onChange) {
    this.#onChange = onChange;
  }

  /** Whether no row is selected or hovered. */
  get isEmpty() {
    return this.selectedRows.size === 0 && this.hoveredRow === null;
  }

  /** @param {Iterable<number>} rowNumbers */
  setSelectedRows(rowNumbers) {
    this.selectedRows = new Set(rowNumbers);
    this.#onChange();
  }

  /** @param {number} rowNumber */
  toggleRow(rowNumber) {
    if (!this.selectedRows.delete(rowNumber)) this.selectedRows.add(rowNumber);
    this.#onChange();
  }

  /** @param {number | null} rowNumber */
  setHoveredRow(rowNumber) {
    if (rowNumber === this.hoveredRow) return;
    this.hoveredRow = rowNumber;
    this.#onChange();
  }
}
