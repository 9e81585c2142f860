"""Finishes the Lambda layer: removes what the functions never load, and compiles the rest."""

import compileall
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from py_compile import PycInvalidationMode

# botocore describes several hundred services, and the functions call these.
AWS_SERVICES = {"dynamodb", "ssm", "stepfunctions", "bedrock-runtime", "bedrock-agentcore"}
# Each must match something, so that this list cannot go stale unnoticed.
UNUSED = (
    "bin",
    "searchport/cli",
    "searchport/__main__.py",
    "searchport/server/local.py",
    "click",
    "click-*",
    "dotenv",
    "python_dotenv-*",
    "platformdirs*",
    "uvicorn*",
    "boto3/data",
    "pycountry/locales",
    "pypdfium2_cli",
)


def unused(layer: Path) -> Iterator[Path]:
    """The paths to remove. Each search is made only when the paths before it are gone, so none is given twice."""
    for pattern in UNUSED:
        matches = list(layer.glob(pattern))
        if not matches:
            sys.exit(f"The layer has no {pattern}; update UNUSED in layer.py")
        yield from matches
    for service in list((layer / "botocore/data").iterdir()):
        if service.is_dir() and service.name not in AWS_SERVICES:
            yield service
    # Bytecode that was copied along with the source may belong to another Python.
    yield from list(layer.rglob("__pycache__"))


def finish(layer: Path) -> None:
    for path in unused(layer):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    # sam dates every file 1980, which would make bytecode that goes by timestamps stale. A fixed folder name keeps
    # the layer the same from build to build, so an unchanged one is not uploaded again.
    mode = PycInvalidationMode.UNCHECKED_HASH
    if not compileall.compile_dir(layer, ddir="/opt/python", quiet=1, workers=0, invalidation_mode=mode):
        sys.exit("The layer could not be compiled")


if __name__ == "__main__":
    finish(Path(sys.argv[1]))
