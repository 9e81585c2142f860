"""Killing and freezing the run's own processes. Needs Linux."""

import os
import random
import signal
import threading
import time
from collections import Counter
from contextlib import suppress

from tests.support.documents_heavy import is_running, workers

# The mean seconds between two faults of each kind.
_BETWEEN_PARSER_KILLS = 3
_BETWEEN_FUNCTION_KILLS = 10
_BETWEEN_FREEZES = 6
# The longest outlasts a job's lease, and a parser's time for one page of a PDF.
_FREEZE_SECONDS = (0.5, 1, 2, 5, 14)
# A parser in native code does not notice that its parent has gone, and ends by its own timer.
_ORPHAN_SECONDS = 35


class Chaos:
    def __init__(self, seed, calm, instances, functions):
        """`instances` has, for each process that takes calls, the shared count of its frozen seconds."""
        self._random = random.Random(seed)
        self._calm = calm
        self._instances = instances
        self._functions = functions
        self._stopping = threading.Event()
        self._parsers_seen = set()
        self.counts = Counter()
        faults = {
            self._kill_a_parser: _BETWEEN_PARSER_KILLS,
            self._kill_a_function: _BETWEEN_FUNCTION_KILLS,
            self._freeze: _BETWEEN_FREEZES,
        }
        self._threads = [threading.Thread(target=self._repeat, args=each) for each in faults.items()]

    def start(self):
        for thread in self._threads:
            thread.start()

    def stop(self):
        """Returns once nothing is frozen."""
        self._stopping.set()
        for thread in filter(threading.Thread.is_alive, self._threads):
            thread.join()
        self._parsers()

    def orphans(self):
        """The parser processes that are still there well after their parents have ended."""
        give_up_at = time.monotonic() + _ORPHAN_SECONDS
        while (running := list(filter(is_running, self._parsers_seen))) and time.monotonic() < give_up_at:
            time.sleep(0.1)
        return running

    def _repeat(self, fault, mean_seconds):
        while not self._stopping.wait(self._random.uniform(0, 2 * mean_seconds)) and not self._calm.is_set():
            fault()

    def _processes(self):
        started = [*self._instances, *(function.process for function in self._functions)]
        return [process for process in started if process and process.pid and process.is_alive()]

    def _parsers(self):
        parsers = [pid for process in self._processes() for pid in workers(process.pid)]
        self._parsers_seen.update(parsers)
        return parsers

    def _kill_a_parser(self):
        if parsers := self._parsers():
            _send(signal.SIGKILL, [self._random.choice(parsers)])
            self.counts["parsers killed"] += 1

    def _kill_a_function(self):
        if busy := [function for function in self._functions if function.is_busy]:
            self._parsers()
            self._random.choice(busy).process.kill()
            self.counts["job functions killed"] += 1

    def _freeze(self):
        """Stops a process with its parsers, wherever it is, and lets them go on later."""
        processes = self._processes()
        if not processes:
            return
        process = self._random.choice(processes)
        started = time.monotonic()
        # The parent goes first, so that it starts no parser that would be missed.
        _send(signal.SIGSTOP, [process.pid])
        parsers = workers(process.pid)
        try:
            _send(signal.SIGSTOP, parsers)
            self._stopping.wait(self._random.choice(_FREEZE_SECONDS))
            if process in self._instances:
                self._instances[process].value += time.monotonic() - started
        finally:
            _send(signal.SIGCONT, [*parsers, process.pid])
        self.counts["instances frozen"] += 1


def _send(number, pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, number)
