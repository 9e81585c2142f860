"""Dividing a limited amount among several claims on it."""

from collections.abc import Sequence


def fair_share(needs: Sequence[int], total: int) -> int:
    """The most that any one may have of `total`, when those that need less leave the rest to the others.

    This is max-min fairness, except that a share is never rounded down to nothing.
    """
    left = len(needs)
    for need in sorted(needs):
        if need * left > total:
            return max(1, total // left)
        total -= need
        left -= 1
    return max(needs, default=0)
