"""The fuzz run in small."""

from tests.stress.fuzz import run_fuzz


def test_damaged_input_gives_a_sound_result_or_a_page_error():
    findings, _ = run_fuzz(150, seed=0)
    assert dict(findings.violations) == {}
