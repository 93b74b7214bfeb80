from bs4 import BeautifulSoup

from linreg_app.static_site.markdown import convert_inline_markdown, convert_markdown


def test_convert_markdown_nests_styles_and_escapes_text():
    assert convert_markdown(":blue[**1\\. a < b**] c\n\nd") == (
        '<p><span class="ls-blue"><b>1. a &lt; b</b></span> c</p><p>d</p>'
    )


def test_convert_inline_markdown_breaks_formula_before_equals_signs():
    html = convert_inline_markdown(r"$\alpha = \textstyle\sum (-1{,}200.5) = \tfrac{1}{2}$")
    formulas = BeautifulSoup(html, "html.parser").select("math")
    assert [formula.text for formula in formulas] == ["α", "=∑(−1,200.5)", "=12"]
    assert formulas[1].select_one("[form=prefix]").text == "−"
    assert [number.text for number in formulas[1].select("mn")] == ["1", ",", "200.5"]
