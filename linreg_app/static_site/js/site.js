/** The script of every page of the static site. documents.py writes its input to `#data`. */

import { ControlledView } from "../../export/js/controlled_view.js";
import { applyPalette } from "../../player/js/colors.js";
import { Presenter } from "../../talk/js/presenter.js";
import { LessonPage } from "./lesson_page.js";

export function showPage() {
  const { lesson, view, talk } = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  const host = /** @type {HTMLElement} */ (main.querySelector(".ls-view, .ls-talk"));
  if (lesson) {
    new LessonPage(main, lesson).showSelectedState(true);
  } else if (view) {
    const darkQuery = matchMedia("(prefers-color-scheme: dark)");
    const applyTheme = () => applyPalette(host, darkQuery.matches ? "dark" : "light");
    darkQuery.addEventListener("change", applyTheme);
    applyTheme();
    new ControlledView(host, view.data, view.store, { autoplay: true });
  } else {
    const presenter = new Presenter(host, { isStandalone: true });
    presenter.loadTalk({ id: "file", slides: talk.slides }, talk.scene_store);
  }
}
