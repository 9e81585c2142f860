"""Other people's packages, installed on first use into a folder that git ignores. None runs code to install."""

import fcntl
import hashlib
import os
import subprocess
import sys
from contextlib import contextmanager

from tests.support.reference import ROOT

CACHE = ROOT / ".cache"


@contextmanager
def exclusive(name):
    """Keeps parallel test processes from filling the same folder at once."""
    CACHE.mkdir(exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def install_once(name, commands):
    """A folder that `commands(folder)` have filled. They run again only when they change."""
    folder = CACHE / "packages" / name
    wanted = [[str(word) for word in command] for command in commands(folder)]
    marker = folder / "done"
    fingerprint = hashlib.sha256(repr(wanted).encode()).hexdigest()
    with exclusive(name):
        if not marker.exists() or marker.read_text() != fingerprint:
            for command in wanted:
                subprocess.run(command, check=True, stdout=sys.stderr)
            marker.write_text(fingerprint)
    return folder


def from_npm(name, *specs):
    """The `node_modules` folder."""
    options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund", "--loglevel=error"]
    return (
        install_once(name, lambda folder: [["npm", "install", *options, "--prefix", folder, *specs]]) / "node_modules"
    )


def from_pypi(name, specs, python=""):
    """The `bin` folder of an environment of its own. `specs` are set apart by spaces, and `python` is a version."""
    options = ["-q", "--only-binary", ":all:", "--compile-bytecode"]

    def commands(folder):
        yield ["uv", "venv", "-q", "--clear", "--no-project", "--python", _interpreter(python), folder]
        yield ["uv", "pip", "install", *options, "--python", folder, *specs.split()]

    return install_once(name, commands) / "bin"


def _interpreter(version):
    if not version:
        return os.path.realpath(sys.executable)
    # pyenv's shim runs only the version that is selected.
    command = [f"python{version}", "-c", "import sys; print(sys.executable)"]
    return subprocess.check_output(command, env=os.environ | {"PYENV_VERSION": version}, text=True).strip()
