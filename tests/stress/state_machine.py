"""Step Functions in small: threads that drive executions, each through a job function in a process of its own."""

import asyncio
import json
import logging
import queue
import threading
from contextlib import suppress

from searchport.lambdas import jobs
from tests.stress.checks import Findings
from tests.stress.instances import watched_process
from tests.support.events import lambda_context

_FUNCTIONS = 4
_TRIES = 3
_TRIES_TO_END = 6


class Function:
    """A job function's instance. Once it has been killed, the next invocation is a cold start."""

    def __init__(self, spawn, run, name):
        self._spawn = spawn
        self._run = run
        self._name = name
        self.process = None
        self.is_busy = False

    def invoke(self, event, findings):
        """The next state, or None if the function failed or was killed."""
        if self.process is None or not self.process.is_alive():
            self._pipe, theirs = self._spawn.Pipe()
            process = self._spawn.Process(target=_serve, args=(self._name, self._run, theirs))
            process.start()
            theirs.close()
            self.process = process
        self.is_busy = True
        try:
            self._pipe.send(event)
            state, seen = self._pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            return None
        finally:
            self.is_busy = False
        findings.absorb(seen)
        return state


class StateMachine:
    def __init__(self, spawn, run):
        self.functions = [Function(spawn, run, f"jobs-{number}") for number in range(_FUNCTIONS)]
        self._executions = run.executions
        # States that are due. One that waits is put back by a timer, and holds no function meanwhile.
        self._due = queue.SimpleQueue()
        self._stopping = threading.Event()
        self._findings = Findings()

    def start(self):
        threading.Thread(target=self._accept, daemon=True).start()
        for function in self.functions:
            threading.Thread(target=self._drive, args=(function,), daemon=True).start()

    def stop(self):
        """Ends the functions, and gives what they found."""
        self._stopping.set()
        self._executions.put(None)
        for function in self.functions:
            self._due.put(None)
            if function.process:
                function.process.kill()
        return self._findings

    def _accept(self):
        for execution in iter(self._executions.get, None):
            self._schedule(json.loads(execution))

    def _schedule(self, state):
        if state and state["step"]:
            timer = threading.Timer(state["wait"], self._due.put, (state,))
            timer.daemon = True
            timer.start()

    def _drive(self, function):
        for state in iter(self._due.get, None):
            following = self._task(function, state, _TRIES)
            self._schedule(following or self._task(function, state | {"error": {}}, _TRIES_TO_END))

    def _task(self, function, state, tries):
        """One Task state with its retries. None when every try failed."""
        for _ in range(tries):
            if self._stopping.is_set():
                break
            if following := function.invoke(state, self._findings):
                return following
            self._stopping.wait(1)
        return None


def _serve(name, run, pipe):
    """Each reply carries what was found since the last, as the process may be killed at any time."""
    findings = watched_process(name, run)
    handler = jobs.handler_for(run.runtime(name, in_lambda=True))
    with suppress(EOFError):
        while True:
            event = pipe.recv()
            state = None
            try:
                state = handler(event, lambda_context())
            except Exception:
                logging.exception("a job function failed")
            left = asyncio.all_tasks(asyncio.get_event_loop())
            findings.require(not left, "a task left running", f"job step {event['step']}: {left}")
            pipe.send((state, findings))
            findings.violations.clear()
