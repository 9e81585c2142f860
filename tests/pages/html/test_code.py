import pytest

from tests.support.html_pages import written

LINES = ["for port in ports:", "    print(port, 7)", "", "done()"]
CODE = "\n".join(LINES)
NUMBERS = "1\n2\n3\n4"


def each(template, lines=LINES):
    return "".join(template.format(n=number, line=line) for number, line in enumerate(lines, 1))


SPACED = [line.replace("    ", "&nbsp;" * 4) for line in LINES]
LISTINGS = {
    "a number span on each line": "<pre>" + each('<span class="linenos">{n}</span>{line}\n') + "</pre>",
    "unselectable numbers": "<pre><code>"
    + each(
        '<span style="display:flex"><span style="white-space:pre;-webkit-user-select:none">{n}</span>'
        "<span>{line}\n</span></span>"
    )
    + "</code></pre>",
    "numbers that are links": "<pre>" + each('<span class="ln" id="L{n}"><a href="#L{n}">{n}</a></span>{line}\n'),
    "numbers with a component's class": "<pre><code>"
    + each('<span><span class="comment linenumber react-syntax-highlighter-line-number">{n}</span>{line}\n</span>')
    + "</code></pre>",
    "numbers with a generated class": "<pre>"
    + each('<div class="css-1x"><span class="css-9f">{n}</span><span>{line}</span></div>')
    + "</pre>",
    "numbers with no line element": "<pre>" + each('<span class="n0">{n}</span>{line}\n') + "</pre>",
    "a gutter box on each line": "<pre><code>"
    + each('<div class="ec-line"><div class="gutter"><div class="ln">{n}</div></div><div>{line}</div></div>')
    + "</code></pre>",
    "a gutter cell": f'<table class="highlighttable"><tr><td class="linenos"><div><pre>{NUMBERS}</pre></div></td>'
    f'<td class="code"><div><pre>{CODE}</pre></div></td></tr></table>',
    "an unnamed gutter cell": f"<table><tr><td><pre>{NUMBERS}</pre><td><pre><code>{CODE}</code></pre></table>",
    "a gutter cell and line breaks": '<figure class="highlight"><table><tr><td class="gutter"><pre>'
    + each('<span class="line">{n}</span><br>')
    + '</pre></td><td class="code"><pre>'
    + each('<span class="line">{line}</span><br>')
    + "</pre></td></tr></table></figure>",
    "a gutter cell and a box a line": '<div class="syntaxhighlighter"><table><tr><td class="gutter">'
    + each("<div>{n}</div>")
    + '<td class="code"><div class="container">\n'
    + each('  <div class="line"><code>{line}</code></div>\n', SPACED)
    + "</div></table></div>",
    "a row a line": '<table class="highlight">'
    + each('<tr><td class="blob-num" data-line-number="{n}"></td><td class="blob-code">{line}</td></tr>\n')
    + "</table>",
    "a row a line inside pre": '<pre><code><table class="hljs-ln">'
    + each('<tr><td class="hljs-ln-numbers"><div data-line-number="{n}"></div><td class="hljs-ln-code">{line}')
    + "</table></code></pre>",
    "a table inside pre": f'<pre><code><table class="rouge-table"><tr><td class="gutter gl"><pre>{NUMBERS}\n</pre>'
    f'<td class="code"><pre>{CODE}\n</pre></table></code></pre>',
    "a gutter beside the listing": f'<div><pre><code>{CODE}</code></pre><div class="line-numbers-wrapper">'
    + each("<span>{n}</span><br>")
    + "</div></div>",
    "pre inside code": f"<code><pre>{CODE}</pre></code>",
    "lines in a grid": '<pre><code style="display: grid">' + each("<span>{line}</span>") + "</code></pre>",
    "lines by class": "<pre><code>" + each('<span class="code-line">{line}</span>') + "</code></pre>",
    "lines that end in a break": "<pre><code>" + each('<span class="token-line">{line}<br></span>') + "</code></pre>",
    "lines as list items": "<pre class='prettyprint linenums'><ol class=linenums>" + each("<li>{line}</li>") + "</ol>",
    "an editor's lines": '<div class="cm-content">' + each('<div class="cm-line">{line}</div>') + "</div>",
    "an editor's pre a line": '<div class="CodeMirror-code">' + each("<pre>{line}</pre>") + "</div>",
    "code kept by a style": f'<p><code style="display:block;white-space:pre-wrap">{CODE}</code></p>',
    "code kept by a class": f'<div>Run:<code class="whitespace-pre">{CODE}</code></div>',
    "code alone in a box": f'<div class="snippet"><code>{CODE}</code></div>',
    "a box kept by a style": f'<div style="white-space: pre">{CODE}</div>',
    "code with line breaks": "<p><code>" + each("{line}<br>\n", SPACED) + "</code></p>",
}


@pytest.mark.parametrize("html", LISTINGS.values(), ids=LISTINGS)
def test_a_listing_is_its_code_alone_in_one_fence(html):
    closed = html if html.count("<pre") == html.count("</pre") else f"{html}</pre>"
    assert written(closed).removeprefix("Run:\n\n") == f"```\n{CODE}\n```"


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<div class="highlight-python"><div class="highlight"><pre>a</pre></div></div>', "```python\na\n```"),
        ('<pre data-lang="sh"><code>a</code></pre>', "```sh\na\n```"),
        ('<pre>x = <span class="select-none">42</span></pre>', "```\nx = 42\n```"),
        ("<pre>```\na\n```</pre>", "````\n```\na\n```\n````"),
        ('<pre><span class="m">1</span> a\n<span class="m">2</span> b</pre>', "```\n1 a\n2 b\n```"),
        ("<p>Call <code>a\n  b</code> or <kbd>`</kbd>.</p>", "Call `a b` or `` ` ``."),
        (
            "<table><tr><td>1<td><code>EPERM</code><tr><td>2<td><code>ENOENT</code></table>",
            "| 1 | `EPERM` |\n| --- | --- |\n| 2 | `ENOENT` |",
        ),
    ],
)
def test_what_only_resembles_a_numbered_listing_keeps_its_text(html, markdown):
    assert written(html) == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<code>i <span class="__cf_email__" data-cfemail="107150213e22">[email protected]</span></code>', "`i a@1.2`"),
        ('<a href="/cdn-cgi/l/email-protection#107150723e73">Write</a>', "[Write](mailto:a@b.c)"),
        ('<span data-cfemail="zz">masked</span>', "masked"),
    ],
)
def test_text_that_a_cdn_masked_is_restored(html, markdown):
    assert written(html) == markdown
