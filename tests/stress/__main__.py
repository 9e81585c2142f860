"""`python -m tests.stress [CALLS]`: the largest inputs, damaged ones, and mixed calls while everything around fails."""

import argparse
import os
import sys

from tests.stress import sockets
from tests.stress.fuzz import run_fuzz
from tests.stress.sizes import run_sizes
from tests.stress.traffic import dynamodb, run_traffic

_AWS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://localhost:9",
}


def on_sqlite(calls, seed):
    return run_traffic(calls, seconds=60 + calls / 25, at_once=40, seed=seed)


def on_dynamodb(calls, seed):
    """moto is slow, so it gets a small share of the calls."""
    with dynamodb() as table:
        return run_traffic(max(50, calls // 40), seconds=60 + calls / 50, at_once=2, seed=seed, table=table)


def main():
    parts = {
        "sizes": lambda calls, seed: run_sizes(args.matching),
        "fuzz": lambda calls, seed: run_fuzz(calls // 2, seed),
        "sqlite": on_sqlite,
        "dynamodb": on_dynamodb,
    }
    parser = argparse.ArgumentParser("python -m tests.stress", description=__doc__)
    parser.add_argument("calls", nargs="?", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", choices=parts)
    parser.add_argument(
        "--matching", default="", metavar="WORDS", help="of the sizes, only those so named, each listed"
    )
    args = parser.parse_args()
    os.environ.update(_AWS)
    os.environ.pop("AWS_PROFILE", None)
    sockets.stay_on_loopback()
    violations = 0
    for name in [args.only] if args.only else parts:
        findings, lines = parts[name](args.calls, args.seed)
        print(name, *lines, sep="\n  ", flush=True)
        for kind, details in findings.violations.items():
            print(f"  VIOLATION {kind}: {len(details)}", *details[:20], sep="\n    ", flush=True)
            violations += len(details)
    print(f"{violations} violations")
    return bool(violations)


if __name__ == "__main__":
    sys.exit(main())
