"""`serve` as a real process."""

import re
import signal
import subprocess
import sys
from contextlib import contextmanager

SERVE = [sys.executable, "-m", "searchport", "serve"]


@contextmanager
def serving(*options):
    with subprocess.Popen([*SERVE, "--port", "0", *options], stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.send_signal(signal.SIGINT)
            assert "Traceback" not in process.communicate(timeout=10)[1]
