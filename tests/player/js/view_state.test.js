import assert from "node:assert/strict";
import { test } from "node:test";

import { ViewStateStore } from "../../../linreg_app/player/js/view_state.js";

const SCENE = {
  slots: [
    [{ id: "line" }, { id: "plane" }],
    [{ id: "contours" }, { id: "surface" }],
  ],
  initial_tabs: { 1: "surface" },
};

const getActiveIds = (store) => store.getActivePanels(SCENE).map(({ id }) => id);

test("getActivePanels prefers the user's tab, then the initial tab, then the first panel", () => {
  const store = new ViewStateStore(() => true);
  assert.deepEqual(getActiveIds(store), ["line", "surface"]);
  store.restoreSnapshot({ tabs: { 0: "unknown", 1: "contours" } });
  assert.deepEqual(getActiveIds(store), ["line", "contours"]);
});

test("getActivePanels skips a panel that cannot be drawn", () => {
  const store = new ViewStateStore(({ id }) => id !== "surface");
  assert.deepEqual(getActiveIds(store), ["line", "contours"]);
});

test("createSnapshot omits the cameras of other Scenes", () => {
  const store = new ViewStateStore(() => true);
  store.restoreSnapshot({ cameras: { surface: { eye: 1 }, other: { eye: 2 } }, enlarged: "line" });
  assert.deepEqual(store.createSnapshot(SCENE, 3), {
    epoch: 3,
    tabs: { 0: "line", 1: "surface" },
    cameras: { surface: { eye: 1 } },
    enlarged: "line",
  });
});

test("saveCameras stores only cameras that the user moved", () => {
  const store = new ViewStateStore(() => true);
  store.saveCameras([
    { panel: { id: "surface" }, plot: { camera: { eye: 1 } }, hasCustomCamera: true },
    { panel: { id: "plane" }, plot: { camera: { eye: 2 } }, hasCustomCamera: false },
  ]);
  assert.deepEqual(store.cameras, { surface: { eye: 1 } });
});
