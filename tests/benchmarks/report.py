"""Markdown tables in which a figure stands beside its target."""

import re
from dataclasses import dataclass, field

MISSED = "MISSED"
_WITH_TARGETS = ("Measure", "Figure", "Target", "Verdict")
_NUMBER = re.compile(r"[-+$]?[\d,.]+ ?(%|ms|s|MB|KB)?|")


@dataclass
class Table:
    """`checks` are rows of `figure` for a table that has no place for its targets. The manual leaves them out."""

    title: str
    rows: list[list[str]]
    note: str = ""
    header: tuple[str, ...] = _WITH_TARGETS
    checks: list[list[str]] = field(default_factory=list)
    # The text of files for docs/, by name.
    files: dict[str, str] = field(default_factory=dict)

    @property
    def missed(self):
        return [f"{self.title}: {' '.join(row[:-1])}" for row in (*self.rows, *self.checks) if row[-1] == MISSED]

    def __str__(self):
        parts = [f"### {self.title}", _markdown(self.header, self.rows), self.note]
        if self.checks:
            parts.append(_markdown(_WITH_TARGETS, self.checks))
        return "\n\n".join(filter(None, parts)) + "\n"

    def for_the_manual(self):
        """The figures alone, with no targets."""
        kept = [at for at, name in enumerate(self.header) if name not in ("Target", "Verdict")]
        header, *rows = ([row[at] for at in kept] for row in (self.header, *self.rows))
        return _markdown(header, rows)


def _holds_numbers(column):
    return any(column) and all(map(_NUMBER.fullmatch, column))


def _markdown(header, rows):
    rule = ["--:" if _holds_numbers(column) else "---" for column in zip(*rows, strict=True)]
    return "\n".join("| " + " | ".join(row) + " |" for row in (header, rule, *rows))


def figure(label, value, form="{:,.0f}", *, most=None, least=None, exactly=None):
    """A row. With no bound, the figure is only for information."""
    if most is not None:
        target, met = f"at most {form.format(most)}", value <= most
    elif least is not None:
        target, met = f"at least {form.format(least)}", value >= least
    elif exactly is not None:
        target, met = form.format(exactly), value == exactly
    else:
        return [label, form.format(value), "", ""]
    return [label, form.format(value), target, "met" if met else MISSED]


def milliseconds(label, seconds, *, most=None):
    return figure(label, seconds * 1000, "{:,.1f} ms", most=most)


def seconds(label, value, *, most=None):
    return figure(label, value, "{:.2f} s", most=most)


def ratio(label, value, *, most=None):
    return figure(label, value, "{:.2f}", most=most)
