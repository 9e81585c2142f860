import pytest

from tests.support.html_pages import written

TEX = '<annotation encoding="application/x-tex">x^2</annotation>'
SQUARE = "<msup><mi>x</mi><mn>2</mn></msup>"


@pytest.mark.parametrize(
    "html",
    [
        '<script type="math/tex">x^2</script>',
        '<span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr>'
        f'<span class="MJX_Assistive_MathML"><math>{SQUARE}</math></span></span><script type="math/tex">x^2</script>',
        f'<script type="math/mml"><math>{SQUARE}</math></script>',
        f'<span class="katex"><span class="katex-mathml"><math><semantics>{SQUARE}{TEX}</semantics></math></span>'
        '<span class="katex-html" aria-hidden="true">x2</span></span>',
        '<span class="mwe-math-element"><span style="display: none;"><math alttext="{\\displaystyle x^2}"></math>'
        '</span><img class="mwe-math-fallback-image-inline" alt="{\\displaystyle x^2}"></span>',
        f"<mjx-container><mjx-math>x2</mjx-math><mjx-assistive-mml><math>{SQUARE}</math></mjx-assistive-mml>"
        "</mjx-container>",
        "<mml:math><mml:msup><mml:mi>x</mml:mi><mml:mn>2</mml:mn></mml:msup></mml:math>",
        '<span data-latex="x^2"></span>',
        '<img class="math" src="_images/math/9f.png" alt="x^2">',
        '<img class="ql-img-inline-formula" src="q.png" alt="x^2">',
        '<img src="img12.png" alt="$x^2$">',
        '<img src="https://latex.example/svg.image?x^2" alt="x^2">',
        '<img src="https://latex.example/svg.image?x%5E2">',
        '<span class="equation"><img src="e1.gif" alt="x^2"></span>',
    ],
    ids=range(14),
)
def test_a_formula_is_its_tex_once(html):
    assert written(f"<p>So {html} grows.</p>") == "So $x^2$ grows."


def test_a_displayed_formula_has_two_dollar_signs():
    assert written('<script type="math/tex; mode=display">a[i](x)</script>') == "$$a[i](x)$$"


@pytest.mark.parametrize(
    ("mathml", "tex"),
    [
        ("<mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>2</mn></mfrac>", r"\frac{a+1}{2}"),
        ("<mroot><mi>x</mi><mn>3</mn></mroot>", r"\sqrt[3]{x}"),
        (f"<msqrt>{SQUARE}<mo>+</mo><mn>1</mn></msqrt>", r"\sqrt{x^2+1}"),
        ("<msup><mi>e</mi><mrow><mo>-</mo><mi>t</mi></mrow></msup>", "e^{-t}"),
        ("<munderover><mo>∑</mo><mrow><mi>i</mi><mo>=</mo><mn>1</mn></mrow><mi>n</mi></munderover>", "∑_{i=1}^n"),
        ("<mover><mi>x</mi><mo>¯</mo></mover>", r"\bar{x}"),
        ("<mi>sin</mi><mo>&#x2061;</mo><mfenced><mi>a</mi><mi>b</mi></mfenced>", "sin (a,b)"),
        ("<mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts>", "{}_6^{14}C"),
        (
            "<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>0</mn></mtd></mtr><mtr><mtd><mn>2</mn></mtd></mtr></mtable>",
            r"\begin{matrix}1 & 0 \\ 2\end{matrix}",
        ),
        ("<msup></msup><mfrac><mn>1</mn></mfrac>", "1"),
    ],
)
def test_mathml_without_a_source_keeps_its_meaning(mathml, tex):
    assert written(f"<math>{mathml}</math>") == f"${tex}$"


@pytest.mark.parametrize(
    "html", ['<img src="/latex-gloves.jpg?w=300" alt="Blue gloves">', '<img class="formula-1" alt="A racing car">']
)
def test_an_ordinary_picture_is_no_formula(html):
    assert written(f"<p>See{html}</p>") == "See"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("FF<sub>16</sub>", "FF_{16}"),
        ("H<sub>2</sub>O", "H_2O"),
        ("10<sup>-3</sup> m<sup>2</sup>", "10^-3^ m^2^"),
        ("the 2<sup>nd</sup> Acme<sup>®</sup>", "the 2nd Acme®"),
        ('10<span style="vertical-align: super">6</span>', "10^6^"),
        ('101<span class="subscript">2</span>', "101_2"),
        ("<code>2<sup>31</sup></code>", "`2^31^`"),
        ("<pre>2<sup>31</sup></pre>", "```\n2^31^\n```"),
    ],
)
def test_an_index_stays_apart_from_its_base(html, markdown):
    assert written(html) == markdown
