import pytest

from searchport.util.dates import iso_date
from tests.support.virtual_time import EPOCH


@pytest.mark.parametrize(
    ("shown", "iso"),
    [
        ("Mar 5, 2026", "2026-03-05"),
        ("5 Sept. 2020", "2020-09-05"),
        ("Tue, 05 Mar 2024 10:00:00 GMT", "2024-03-05"),
        ("2024-01-18T00:00:00.000Z", "2024-01-18"),
        ("2024年3月5日", "2024-03-05"),
        ("9 hours ago", "2027-01-14"),
        ("3天前", "2027-01-12"),
        ("今天", "2027-01-15"),
        ("前天", "2027-01-13"),
        ("1月3日", "2027-01-03"),
        ("11月14日", "2026-11-14"),
        ("2月30日", "2月30日"),
        ("a month ago", "2026-12"),
        ("2 years ago", "2025"),
        ("01/02/2024", "01/02/2024"),
        ("Feb 31, 2024", "Feb 31, 2024"),
        ("hace 2 días", "hace 2 días"),
    ],
)
def test_a_date_is_iso_where_it_can_be_worked_out_and_no_more_exact_than_shown(shown, iso):
    assert iso_date(shown, EPOCH) == iso
