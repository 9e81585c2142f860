"""Providers, pages and AWS on loopback in this process, and the servers to be measured in others."""

import json
import os
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing
from functools import cached_property, partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.benchmarks import stand_ins
from tests.benchmarks.servers import SEARCHPORT, Cli, Function, Http, Lambda, Python, Rest, Stdio
from tests.support.aws import create_table, moto_server
from tests.support.loopback import upstream
from tests.support.packages import install_once
from tests.support.reference import ROOT
from tests.support.web import BASE_URLS, keys

PRELOAD = Path(__file__).with_name("preload")
RELEASED = "0751c8a"
STORES = ("SQLite", "DynamoDB")
NO_AWS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "test",
    "AWS_DEFAULT_REGION": "us-east-1",
    "AWS_ENDPOINT_URL": "http://localhost:9",
}


def released():
    """A folder that holds the released commit. It runs on this environment's libraries."""

    def commands(folder):
        yield ["mkdir", "-p", folder]
        yield ["git", "-C", ROOT, "archive", "--output", folder / "source.tar", RELEASED]
        yield ["tar", "-xf", folder / "source.tar", "-C", folder]
        yield [sys.executable, "-m", "compileall", "-q", folder / "shared", folder / "functions"]

    return install_once(f"source-{RELEASED}", commands)


class Rig(ExitStack):
    """One new store and one new set of providers, shared by the servers that it starts from the checkout at `root`."""

    def __init__(self, store="SQLite", providers=("serper",), root=ROOT, **settings):
        super().__init__()
        self.upstream = self.enter_context(upstream())
        self.answers, self.pages_url = self.upstream.answers, f"{self.upstream.url}/pages"
        self.answers |= {"serper": partial(stand_ins.serper, self.pages_url), "pages": stand_ins.page}
        self.answers["openrouter"] = stand_ins.model
        home = self.enter_context(tempfile.TemporaryDirectory())
        # Nothing else is inherited, so no real key, proxy or configuration file is in reach.
        path = os.pathsep.join(map(str, (PRELOAD, root / "shared", root)))
        self.variables = {"PATH": os.environ["PATH"], "HOME": home, "PYTHONPATH": path, "LANG": "C.UTF-8"}
        self.variables |= NO_AWS | self.upstream.variables() | keys(*providers) | {"SEARCH_DATA_DIR": home} | settings
        # Some providers are tried with no key, so an address that is left out would be a real one.
        assert all(self.variables[name].startswith(self.upstream.url) for name in BASE_URLS)
        if store == "DynamoDB":
            url = self.enter_context(moto_server())
            self.answers["aws"] = partial(_relay, url)
            self.variables |= {"AWS_ENDPOINT_URL": f"{self.upstream.url}/aws", "SEARCH_TABLE": create_table(url)}

    @cached_property
    def key(self):
        return self.cli().run(SEARCHPORT, "keys", "create", "benchmark", "--daily-usd", "25").strip()

    def start(self, server):
        self.callback(server.close)
        server.ready()
        return server

    def stdio(self):
        return self.start(Stdio(self.variables))

    def http(self):
        return self.start(Http(self.variables, self.key))

    def rest(self):
        return self.start(Rest(self.variables, self.key))

    def python(self):
        return self.start(Python(self.variables))

    def cli(self):
        return Cli(self.variables)

    def endpoint(self):
        return self.start(Lambda(self.variables, self.key))

    def endpoint_with_jobs(self):
        """Both functions, with a loop here in place of Step Functions."""
        machines = {"SEARCH_JOB_MACHINE": "machine"}
        self.variables |= machines | {"AWS_ENDPOINT_URL_SFN": f"{self.upstream.url}/states"}
        endpoint = self.endpoint()
        endpoint.jobs = self.enter_context(closing(Function("jobs", self.variables)))
        self.answers["states"] = partial(_start_execution, endpoint.jobs)
        return endpoint

    def slow(self, service, seconds):
        """Delays a service's answers by `seconds()`."""
        answer = self.answers[service]

        def delayed(request):
            self.upstream.closing.wait(seconds())
            return answer(request)

        self.answers[service] = delayed

    def publish(self, name, html):
        """The URL at which a page is now served."""
        self.answers[name] = lambda request: html
        return f"{self.upstream.url}/{name}/page"


def _relay(moto_url, request):
    """moto closes each connection and DynamoDB does not, so without this a TCP handshake would count in every call."""
    headers = {name: request.headers[name] for name in ("authorization", "content-type", "x-amz-target")}
    with closing(HTTPConnection(urlsplit(moto_url).netloc)) as connection:
        connection.request("POST", "/", json.dumps(request.body), headers)
        reply = connection.getresponse()
        return reply.status, reply.read(), {"content-type": headers["content-type"]}


def _start_execution(jobs, request):
    def run(state):
        while state["step"]:
            time.sleep(state["wait"])
            state = jobs.invoke(state)

    threading.Thread(target=run, args=(json.loads(request.body["input"]),), daemon=True).start()
    return {"executionArn": request.body["name"], "startDate": time.time()}
