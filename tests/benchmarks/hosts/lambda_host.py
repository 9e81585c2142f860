"""Plays Lambda for one function: an event in on each line, and out its result and the handler's CPU seconds."""

import json
import os
import sys
import time
from importlib import import_module

from tests.support.events import lambda_context


def main(function):
    # The handler logs to standard output.
    with os.fdopen(os.dup(1), "w", buffering=1) as replies:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        handler = import_module(f"functions.{function}.app").handler
        for line in sys.stdin:
            request, context, began = json.loads(line), lambda_context(), time.process_time()
            result = handler(request["event"], context)
            print(json.dumps({"id": request["id"], "cpu": time.process_time() - began, "result": result}), file=replies)


if __name__ == "__main__":
    main(sys.argv[1])
