import json

import pytest

from searchport.errors import PageError
from searchport.pages.formats.table import extract


def read(text):
    return extract(text.encode(), "text/plain", "https://example.com/raw/tides")


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {"language_info": {"name": "python"}}, "nbformat": 4})


def code(source, *outputs):
    return {"cell_type": "code", "source": source, "outputs": outputs}


def test_a_notebook_gives_its_prose_its_code_and_what_it_printed():
    prose = {"cell_type": "markdown", "source": ["# Tides\n", "Twice a day."]}
    page = read(notebook(prose, code(["# add\n", "print('```')"], {"text": ["\x1b[1m```\x1b[0m\n"]}), code([])))
    assert page.title == "Tides"
    assert page.markdown == "# Tides\nTwice a day.\n\n````python\n# add\nprint('```')\n````\n\n````output\n```\n````"


@pytest.mark.parametrize(
    ("output", "shown"),
    [
        ({"output_type": "error", "ename": "KeyError", "evalue": "'ebb'"}, "```output\nKeyError: 'ebb'\n```"),
        ({"data": {"image/png": "A" * 9000, "text/plain": ["<Figure>"]}}, "```output\n<Figure>\n```"),
        ({"data": {"text/html": "<p>High water</p>", "text/plain": "<HTML object>"}}, "High water"),
        ({"data": {"text/latex": "$x^2$", "text/plain": "x**2"}}, "$x^2$"),
    ],
)
def test_an_output_is_shown_in_its_most_readable_form(output, shown):
    assert read(notebook(code("run()", output))).markdown == f"```python\nrun()\n```\n\n{shown}"


def test_other_json_that_looks_like_a_notebook_comes_back_as_it_is():
    text = '{"cells": [1, 2], "nbformat": 4}'
    assert read(text).markdown == text


def test_a_notebook_that_is_cut_short_gets_its_cause():
    with pytest.raises(PageError, match="damaged"):
        read(notebook(code("run()"))[:-1])


def test_a_progress_bar_shows_only_its_last_state():
    output = {"output_type": "stream", "text": ["start\r\n", "\r 10%\r 50%\r100%\n", "done"]}
    body = json.dumps({"cells": [{"cell_type": "code", "source": "", "outputs": [output]}], "nbformat": 4})
    assert extract(body.encode(), "", "https://example.com/a.ipynb").markdown == "```output\nstart\n100%\ndone\n```"
