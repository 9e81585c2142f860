"""The whole product in this process, on a scripted web and the virtual clock."""

import json
import sqlite3
import zlib
from contextlib import closing

from searchport.api.audience import Audience
from searchport.api.client import Searchport
from searchport.api.limits import MODEL_LIMIT
from searchport.call import OWNER
from searchport.tools.catalog import menu
from searchport.tools.invoke import invoke
from tests.support.virtual_time import clock
from tests.support.web import BASE_URLS


class Product:
    def __init__(self, web, folder, variables, **seams):
        variables = BASE_URLS | {"SEARCH_DATA_DIR": str(folder)} | variables
        self.runtime = Searchport(
            variables, **{"clock": clock, "transport": web.transport, "resolver": web.resolve} | seams
        )
        self.caller, self.tools = OWNER, ""
        self.replies = []

    async def call(self, name, /, **arguments):
        shown = menu(self.tools)
        audience = Audience(self.caller, shown.names, MODEL_LIMIT)
        self.replies.append(output := await invoke(self.runtime, shown.find(name), arguments, audience))
        return output

    async def text(self, name, /, **arguments):
        output = await self.call(name, **arguments)
        assert not output.is_error, output.text
        return output.text

    async def json(self, name, /, **arguments):
        return json.loads(await self.text(name, output_format="json", **arguments))

    async def error(self, name, /, **arguments):
        output = await self.call(name, **arguments)
        assert output.is_error, output.text
        return output.text

    async def spent(self):
        return (await (await self.runtime.services()).budget.standing(self.caller)).spent / 1e6

    async def sign_in(self, name, daily_usd=10):
        self.caller = await self.runtime.keys.caller(await self.runtime.keys.create(name, daily_usd))

    async def finished(self, job):
        """A job's JSON once it has ended."""
        while job["status"] == "working":
            job = json.loads((await self.call("get_job", job_id=job["job_id"], output_format="json")).text)
        return job

    async def job(self, name, /, **arguments):
        return await self.finished(json.loads((await self.call(name, output_format="json", **arguments)).text))


def notes(reply):
    return " | ".join(reply["notes"])


def links(reply):
    return [result["url"] for result in reply["results"]]


def stored_text(folder):
    """Every name and value in a folder's SQLite store."""
    path = folder / "searchport.sqlite3"
    if not path.exists():
        return ""
    with closing(sqlite3.connect(path)) as db:
        rows = db.execute("SELECT grp, name, data FROM items").fetchall()
    return "\n".join(f"{group} {name} {zlib.decompress(data[1:]).decode()}" for group, name, data in rows)
