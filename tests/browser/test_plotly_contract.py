"""The private parts of plotly.js that linreg_app/player/js/plotly/ relies on."""

import re

import plotly
import pytest

from linreg_app.player import load_plotly_script
from linreg_app.player.plotly_script import PATCHES, PLOTLY_SCRIPT_PATH
from tests.browser.support.app_driver import open_monitored_page

DRAW_FIGURES_JS = """async () => {
  const drawFigure = (trace, layout) => {
    const element = document.body.appendChild(document.createElement("div"));
    return linregPlotly.react(element, [trace], { width: 400, height: 300, ...layout });
  };
  window.plot2D = await drawFigure({ x: ["a", "b"], y: [2, 8] }, {
    margin: { l: 50, r: 50, t: 50, b: 50 },
    yaxis: { range: [0, 10] },
    hovermode: "closest",
  });
  window.plot3D = await drawFigure({ type: "scatter3d", x: [0, 1], y: [0, 1], z: [0, 1] });
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
}"""
VARIABLES_JS = """
  const { xaxis, yaxis } = plot2D._fullLayout ?? {};
  const glScene = plot3D._fullLayout?.scene?._scene;
  const glplot = glScene?.glplot;
"""
ASSUMPTIONS = [
    "plot2D._fullLayout.width === 400 && plot2D._fullLayout.height === 300",
    "plot2D.layout.width === 400",
    "xaxis._offset === 50 && xaxis._length === 300 && yaxis._length === 200",
    "yaxis._name === 'yaxis' && yaxis.type === 'linear' && yaxis.r2l(yaxis.range[1]) === 10",
    "Math.abs(yaxis.p2c(50) - 7.5) < 1e-9",
    "xaxis.d2l_noadd('b') === 1 && xaxis.d2l('b') === 1",
    "plot2D.querySelectorAll('.main-svg').length === 3",
    "plot2D.querySelectorAll('.main-svg')[2].querySelector('.hoverlayer') !== null",
    "(linregPlotly.Fx.hover(plot2D, [{ curveNumber: 0, pointNumber: 0 }]),"
    " plot2D.querySelector('.hovertext') !== null)",
    "plot3D._fullLayout.scene.zaxis._name === 'zaxis'",
    "plot3D._fullLayout.scene.zaxis.r2l(1) === 1",
    "glScene.container.offsetWidth > 0",
    "['eye', 'center', 'up'].every((key) => Number.isFinite(glScene.getCamera()[key].z))",
    "typeof glScene.camera.lookAt === 'function' && typeof glScene.render === 'function'",
    "['eye', 'center', 'up'].every((key) => glScene.camera[key].length === 3)",
    "glScene.axesOptions.ticks[2].some(({ x, text }) => x > 0 && text === '1')",
    "Number.isFinite(plot3D._fullLayout.scene.aspectratio.z)",
    "['model', 'view', 'projection'].every((key) => glplot.cameraParams[key].length === 16)",
    "glplot.bounds.length === 2 && glplot.bounds.every((corner) => corner.length === 3)",
    "Math.abs(glplot.fovy - Math.PI / 4) < 1e-9 && glplot.pixelRatio > 0",
    "glplot.autoResize === true",
    "typeof glplot.startLoop === 'function' && typeof glplot.stopLoop === 'function'",
    "glplot.canvas instanceof HTMLCanvasElement && typeof glplot.gl.getExtension === 'function'",
    "new Promise((resolve) => { glplot.onrender = () => resolve(true);"
    " glplot.redraw(); resolve(false); })",
]


@pytest.fixture(scope="module")
def plotly_page(browser):
    with open_monitored_page(browser) as page:
        page.add_script_tag(content=load_plotly_script())
        page.evaluate(DRAW_FIGURES_JS)
        yield page


@pytest.mark.parametrize("assumption", ASSUMPTIONS)
def test_plotly_satisfies_assumption(plotly_page, assumption):
    result = plotly_page.evaluate(
        f"""() => {{
          try {{ {VARIABLES_JS} return {assumption}; }} catch (error) {{ return String(error); }}
        }}"""
    )
    assert result is True, (
        f"With Plotly {plotly.__version__}, `{assumption}` gives {result!r}. "
        "Update linreg_app/player/js/plotly/, which relies on it."
    )


@pytest.mark.parametrize("name", PATCHES)
def test_plotly_patch_matches_once(name):
    pattern, _ = PATCHES[name]
    assert len(re.findall(pattern, PLOTLY_SCRIPT_PATH.read_text("utf-8"))) == 1


def test_patched_plotly_picks_3d_point_under_pointer(plotly_page):
    plotly_page.evaluate("""async () => {
      const trace = { type: "scatter3d", x: [7], y: [7], z: [7], marker: { size: 20 } };
      const element = document.body.appendChild(document.createElement("div"));
      await linregPlotly.react(element, [trace], { width: 400, height: 300 });
      element.on("plotly_hover", ({ points }) => (window.hoveredZ = points[0].z));
    }""")
    plotly_page.locator(".gl-container canvas").last.hover()
    plotly_page.wait_for_function("window.hoveredZ === 7")
