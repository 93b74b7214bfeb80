import assert from "node:assert/strict";
import { mock, test } from "node:test";

import { RowSelection } from "../../../linreg_app/player/js/selection.js";

test("toggleRow adds an unselected row and removes a selected row", () => {
  const selection = new RowSelection(() => {});
  selection.setSelectedRows([1, 2]);
  selection.toggleRow(2);
  selection.toggleRow(3);
  assert.deepEqual([...selection.selectedRows], [1, 3]);
});

test("setHoveredRow calls onChange only if the row changes", () => {
  const onChange = mock.fn();
  const selection = new RowSelection(onChange);
  for (const rowNumber of [null, 4, 4, null]) selection.setHoveredRow(rowNumber);
  assert.equal(onChange.mock.callCount(), 2);
});

test("isEmpty is false while a row is hovered", () => {
  const selection = new RowSelection(() => {});
  assert.equal(selection.isEmpty, true);
  selection.setHoveredRow(0);
  assert.equal(selection.isEmpty, false);
});
