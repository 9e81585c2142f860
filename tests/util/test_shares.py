import pytest

from searchport.util.shares import fair_share


@pytest.mark.parametrize(
    ("needs", "total", "share"),
    [([], 10, 0), ([3, 7], 10, 7), ([3, 8], 10, 7), ([50, 2, 50], 20, 9), ([5, 5, 5], 2, 1)],
)
def test_those_that_need_little_leave_the_rest_to_the_others(needs, total, share):
    assert fair_share(needs, total) == share
