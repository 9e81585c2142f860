"""python -m tests.benchmarks [--write] [SECTION...]

Prints Markdown tables of figures beside their targets, and exits with 1 if one is missed or cannot be measured.
`--write` also puts the figures into docs/performance.md and draws docs/answers.svg.

Needs Linux. Everything measured talks only to loopback. The peers, their models and the token counter are first
installed with npm and uv.
"""

import argparse
import os
import sys

from tests.benchmarks import manual
from tests.benchmarks.rig import NO_AWS
from tests.benchmarks.sections import COUNTED, TIMED, outcomes
from tests.benchmarks.stand_ins import sample


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(COUNTED + TIMED))
    options = parser.parse_args()
    if unknown := set(options.sections) - set(COUNTED + TIMED):
        parser.error(f"no section is named {', '.join(sorted(unknown))}; there are {', '.join(COUNTED + TIMED)}")
    os.environ.update(NO_AWS)
    os.environ.pop("AWS_PROFILE", None)

    machine = manual.machine()
    print(machine, "" if sample() else "Search results are made up.")
    missed = []
    skipped = []
    for section, outcome in outcomes(options.sections or COUNTED + TIMED):
        print(f"\n## {section}\n", *outcome.tables.values(), sep="\n", flush=True)
        missed += outcome.missed
        skipped += outcome.skipped
        if options.write:
            manual.write(outcome.tables, machine)
    print(*(f"- Skipped {each}" for each in skipped), *(f"- MISSED: {each}" for each in missed), sep="\n")
    sys.exit(bool(missed))


if __name__ == "__main__":
    main()
