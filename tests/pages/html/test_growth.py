"""A page's cost follows its size. Calls are counted in place of time, which a busy machine would upset."""

import cProfile

import pytest

from searchport.pages.formats.html.page import read_html
from tests.support.html_pages import PROSE, URL

REPEATED = {
    "unclosed sections": ("", f"<section>{PROSE}"),
    "unclosed hidden boxes": ("", f"<div hidden>{PROSE}"),
    "unclosed struck text": ("", "<del><p>x"),
    "numbered lines": ("<pre>", "<span class=line><span class=ln>1</span>x</span>"),
    "merged cells": ("<table>", "<tr><td>x<td rowspan=2 colspan=30>x"),
    "tab bars": ("", "<div role=tablist><b role=tab>a</b><b role=tab>b</b></div>"),
    "note marks": ("<p>", "x<a href=#n>1</a>"),
    "teaser headings": ("", f"<h2>Related posts</h2><p>{PROSE}"),
    "prices": ("<div class=price>", "<b class=old-price>$1</b>$2<sup>99</sup>"),
    "boxes in one item": ("<ul><li>", "<input type=checkbox disabled>x"),
    "posts": ("", f"<div class=post><h2>x</h2><p>{PROSE}</div>"),
}


def calls_and_length(html):
    with cProfile.Profile() as profile:
        markdown = read_html(html, URL).markdown
    return sum(entry.callcount for entry in profile.getstats()), len(markdown)


@pytest.mark.parametrize(("start", "unit"), REPEATED.values(), ids=REPEATED)
def test_four_times_the_markup_takes_about_four_times_the_work_and_the_room(start, unit):
    small = calls_and_length(start + unit * 300)
    large = calls_and_length(start + unit * 1200)
    assert large[0] < 5 * small[0]
    assert large[1] < 5 * small[1]
