"""Claims that have their source's digits or words and still say something else, and the sound ones that look alike."""

import pytest

from searchport.citations.checking import check
from searchport.citations.drafts import Source

PADDING = "Nothing of note happened in this stretch of the river. " * 100


def marked(claim, source, url="https://www.tidenews.com/a"):
    """What is flagged in a claim. It must be the same for a long source, and for a report that is checked twice."""
    sources = [Source(1, "Page", url, source)]
    result = check(f"{claim} [1].", sources)
    assert check(result.report, sources).report == result.report
    assert check(f"{claim} [1].", [Source(1, "Page", url, f"{PADDING}{source} {PADDING}")]) == result
    assert ("[unverified]" in result.report) == bool(result.flagged)
    return [flag.text for flag in result.flagged]


@pytest.mark.parametrize(
    ("wrong", "source"),
    [
        ("16 feet", "16 metres"),
        ("50 mg", "50 mcg"),
        ("5 years", "5-month"),
        ("5 years", "five days"),
        ("30 °F", "30°C"),
        ("2 GWh", "2 GW"),
        ("8GB", "8 MB"),
        ("60 mph", "60 km/h"),
        ("3 million tonnes", "3 million litres"),
        ("$45", "45 km"),
        ("forty percent", "30%"),
        ("three million", "2 million"),
        ("twenty-five", "26"),
        ("six weeks", "6 days"),
    ],
)
def test_a_wrong_unit_or_a_wrong_number_in_words_is_marked(wrong, source):
    assert marked(f"It was {wrong}", f"We saw {source} there.") == [wrong]


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("16 meters or 53 feet", "16 m (53 ft)"),
        ("16 metres", "| Height (m) | 16 |"),
        ("16 metres", "16 mètres"),
        ("16", "16 metres"),
        ("3 km", "3 to 5 kilometres"),
        ("60 mph", "60 miles per hour"),
        ("5 kWh", "5 kilowatt-hours"),
        ("30 °C", "30 degrees Celsius"),
        ("a 10-year plan", "10 years"),
        ("forty percent", "40%"),
        ("for three reasons", "nothing"),
        ("two hundred and fifty", "250"),
        ("twenty-five hundred", "2,500"),
        ("half a million", "500,000"),
        ("two and a half years", "2.5 years"),
        ("a safety and quality matter", "nothing"),
        ("Q3 year-on-year CO2 tonnes", "third-quarter carbon"),
        ("an H100", "the H100"),
        ("SHA256", "SHA-256"),
        ("Python 3.10", "Python 3.10.4"),
        ("Python 3.11", "Python 3.11.4"),
        ("Table 3.1", "Tabelle 3,1"),
        ("a score of 3.10", "3.1"),
        ("low. About 2.1", "2.10"),
        ("pH 7.2", "pH 7.20"),
        ("8 GB", "8G"),
        ("512 MB", "512Mi"),
        ("50 kWh", "50 kW·h"),
        ("FY2024", "FY24"),
        ("closed (March, 2020)", "2020-03-12"),
    ],
)
def test_the_same_figure_in_other_words_is_not_marked(claim, source):
    assert marked(f"It was {claim}", f"We saw {source} there.") == []


@pytest.mark.parametrize(
    ("claim", "source", "flag"),
    [("Python 3.1", "Python 3.10", "3.1"), ("v1.20", "v1.2", "1.20"), ("an H200", "an H100", "200")],
)
def test_a_version_or_a_model_number_is_compared_as_written(claim, source, flag):
    assert marked(f"It needs {claim}", f"We saw {source} there.") == [flag]


@pytest.mark.parametrize(
    ("quotation", "is_sound"),
    [
        ("the wall has … inspected", False),
        ("the gate was … opened", False),
        ("the gate [was] opened", False),
        ("the lake is [not] full", False),
        ("[never] full", False),
        ("the wall has [not been] inspected", True),
        ("the wall … and the lake is full", True),
        ("inspected, the gate", True),
        ("the road is … long", True),
        ("the gate … [n]ever opened", True),
    ],
)
def test_a_quotation_may_not_lose_or_gain_a_negation(quotation, is_sound):
    source = "The wall has not been inspected, the gate was never opened and the lake is full. "
    source += "The road is not only long."
    assert (marked(f'She said "{quotation}"', source) == []) == is_sound


@pytest.mark.parametrize(
    ("claim", "invention"),
    [
        ("See doi:10.1038/s41586-020-2649-2", "10.1038/s41586-020-2649-2"),
        ("See 10.1016/S0140-6736(20)30183-5", "10.1016/S0140-6736(20)30183-5"),
        ("Write to press@orla.org", "press@orla.org"),
        ("So says nature.com", "nature.com"),
        ("Okafor et al. agree", "Okafor et al."),
        ("It is old (Okafor, 2019)", "Okafor, 2019"),
        ("It is old (Müller, 2019; Müller & Okafor, 2019)", "Müller & Okafor, 2019"),
        ("Okafor and Lund (2019) found it old", "Okafor and Lund"),
        ("According to Okafor (2019), it is old", "Okafor"),
    ],
)
def test_a_reference_that_no_source_names_is_marked(claim, invention):
    assert marked(claim, "Müller studied it in 2019.") == [invention]


@pytest.mark.parametrize(
    "claim",
    [
        "See 10.1000/in_url.7 and 10.5555/in_text",
        "Write to ann_lee@orla.org or you@example.com",
        "So says TideNews.com",
        "Muller et al. agree (Müller, 2019)",
        "It runs on Node.js and ASP.NET, from setup.py and `okafor.com`",
        "It rained in Portugal (2019)",
    ],
)
def test_a_reference_that_a_source_names_and_what_is_no_reference_are_not_marked(claim):
    source = r"MÜLLER (ann\_lee@orla.org) wrote [a paper](https://doi.org/10.5555%2Fin_text) in 2019."
    assert marked(claim, source, "https://www.tidenews.com/10.1000/in_url.7") == []


def test_a_reference_with_a_wrong_name_and_a_wrong_year_takes_one_mark():
    result = check("It is old (Okafor, 2018) [1].", [Source(1, "Page", "https://a.example/", "It is old.")])
    assert result.report == "It is old (Okafor, 2018 [unverified]) [1]."
    assert [flag.kind for flag in result.flagged] == ["citation", "figure"]


def test_a_sentence_may_open_with_a_section_of_its_source():
    assert marked("Section 3.2 forbids it", "It is forbidden by §3.2.") == []
