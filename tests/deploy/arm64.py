"""Lambda's Python on any Linux machine: 3.13 for arm64 with Amazon Linux 2023's glibc, run by qemu."""

import shlex
import shutil

import pytest

from tests.support.emulator import python313
from tests.support.packages import install_once

QEMU = "qemu-aarch64-static"
# Graviton2. On qemu's default processor PDFium is six times slower.
_PROCESSOR = "neoverse-n1"


def interpreter(folder):
    """Writes a script into the folder that acts as that Python, and gives its path."""
    for program in (QEMU, "micromamba"):
        if not shutil.which(program):
            pytest.skip(f"needs {program}")
    prefix = install_once("python-arm64", _installation)
    script = folder / "python-arm64"
    sysroot = prefix / "aarch64-conda-linux-gnu/sysroot"
    # Wheels may rely on the C++ runtime, which Amazon Linux has and this sysroot lacks.
    libraries = folder / "arm64-libraries"
    libraries.mkdir()
    (libraries / "libstdc++.so.6").symlink_to(prefix / "lib/libstdc++.so.6")
    qemu = [shutil.which(QEMU), "-cpu", _PROCESSOR, "-L", sysroot, "-E", f"LD_LIBRARY_PATH={libraries}"]
    command = [*qemu, prefix / "bin/python3.13", "-S", "-B"]
    # The kernel cannot run an arm64 program, so a function that starts `sys.executable` must get this script again.
    script.write_text(
        f'#!/bin/sh\nPYTHONEXECUTABLE={shlex.quote(str(script))} exec {shlex.join(map(str, command))} "$@"\n'
    )
    script.chmod(0o755)
    return script


def _installation(prefix):
    packages = ["python=3.13", "sysroot_linux-aarch64=2.34", "libstdcxx"]
    source = ["--override-channels", "--channel", "conda-forge", "--platform", "linux-aarch64"]
    yield ["rm", "-rf", prefix]
    yield ["micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *source, *packages]
    # Bytecode is the same on every processor, and compiling under qemu would take minutes.
    yield [
        python313(),
        "-m",
        "compileall",
        "-q",
        "-f",
        "-x",
        "/(test|idlelib|site-packages)/",
        prefix / "lib/python3.13",
    ]
