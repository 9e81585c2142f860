"""Results, with what is known about them, on their way from the providers to the cache."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from searchport.providers.results import Result
from searchport.util.clock import DAY


@dataclass(frozen=True, kw_only=True)
class Batch:
    """What one provider gave, or several merged. `search/paging.py` explains the tens. These fields are stored."""

    results: list[Result]
    providers: list[str]
    # The tens that were answered for, whether or not they came back full.
    asked: list[int]
    # Whatever stands beside the results, such as an answer box.
    blocks: dict[str, Any] = field(default_factory=dict)
    # Each with the tens that it is about. One with none is only for the call that fetched the results.
    notes: dict[str, list[int]] = field(default_factory=dict)
    # The filters that a provider could not apply.
    unapplied: list[str] = field(default_factory=list)
    # How long it may be stored, in seconds.
    lifetime: float = DAY
    # Part of it failed, so it is cached only briefly.
    partial: bool = False
    # The ten from which the provider has no more results, if that is known.
    ends: int | None = None
    # Where the provider's next page begins, as in `Query.resume`.
    resume: dict[str, Any] | None = None

    @property
    def lasting_notes(self) -> dict[str, list[int]]:
        """The notes that stay true of the results once they are cached."""
        return {note: tens for note, tens in self.notes.items() if tens}

    def with_notes(self, notes: Iterable[str]) -> Self:
        """With further notes, which are about all its results."""
        return replace(self, notes=self.notes | dict.fromkeys(notes, self.asked))

    def with_notes_about(self, tens: list[int]) -> Self:
        """With each lasting note made to be about these tens."""
        return replace(self, notes=self.notes | dict.fromkeys(self.lasting_notes, tens))


def merged(parts: Sequence[Batch], results: list[Result]) -> Batch:
    """Batches for the same ranks as one, which has `results`. Where two have a block, the earlier one's stays."""
    blocks: dict[str, Any] = {}
    notes: dict[str, list[int]] = {}
    for part in parts:
        blocks = part.blocks | blocks
        for note, tens in part.notes.items():
            notes[note] = sorted({*notes.get(note, ()), *tens})
    return Batch(
        results=results,
        providers=list(dict.fromkeys(name for part in parts for name in part.providers)),
        asked=[ten for ten in parts[0].asked if all(ten in part.asked for part in parts)],
        blocks=blocks,
        notes=notes,
        unapplied=list(dict.fromkeys(name for part in parts for name in part.unapplied)),
        lifetime=min(part.lifetime for part in parts),
        partial=any(part.partial for part in parts),
    )


def extended(earlier: Batch, later: Batch) -> Batch:
    """A search with further tens added to it."""
    earlier = replace(earlier, notes=earlier.lasting_notes)
    results = sorted([*earlier.results, *later.results], key=lambda result: result.rank)
    return replace(
        merged([earlier, later], results),
        asked=sorted({*earlier.asked, *later.asked}),
        ends=earlier.ends if later.ends is None else later.ends,
        resume=later.resume,
    )


def without_parts(batch: Batch, causes: Mapping[str, object], *, partial: bool) -> Batch:
    """The batch, saying which parts were left out of it and why."""
    noted = batch.with_notes(f"left out {name}: {cause}" for name, cause in causes.items())
    return replace(noted, partial=batch.partial or partial)
