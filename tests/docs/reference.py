"""Writes the tables in docs/tools.md and docs/settings.md from the code: `python -m tests.docs.reference`."""

import re

from searchport.api.requests.base import specs
from searchport.providers.registry import ADAPTERS, PRICES
from searchport.settings import Settings
from searchport.tools.catalog import DEFAULT
from searchport.tools.search import SEARCH
from tests.support.reference import ROOT


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def code(value):
    return f"`{str(value).lower() if isinstance(value, bool) else value}`" if value not in (None, "", (), {}) else ""


def values(schema):
    if "enum" in schema:
        return ", ".join(map(code, schema["enum"]))
    if "minimum" in schema:
        return f"{schema['minimum']} to {schema['maximum']:,}"
    return {"array": "list", "string": "text"}.get(schema["type"], schema["type"])


def arguments(tool):
    """Arguments that a tool takes just as `search` does are named, not described again."""
    declared, searches = specs(tool.request), specs(SEARCH.request)
    shared = [name for name, spec in declared.items() if tool is not SEARCH and searches.get(name) is spec]
    rows = [
        (
            f"**{code(name)}**" if name in tool.listed else code(name),
            values(spec.schema),
            "required" if spec.required else code(spec.default),
            spec.help,
        )
        for name, spec in declared.items()
        if name not in shared
    ]
    parts = [tool.description, rows and table(("Argument", "Values", "Default", "Meaning"), rows)]
    return "\n\n".join(filter(None, [*parts, shared and f"As in `search`: {', '.join(map(code, shared))}."]))


def blocks():
    fields = [(name, field) for name, field in Settings.model_fields.items() if field.description]
    providers = [
        (
            code(kind.name) + " as a reader" * ("SCRAPE" in kind.url_variable()),
            code(kind.key_variable),
            code(kind.url_variable()),
        )
        for kind in ADAPTERS
        if kind.key_variable or kind.default_url or kind.switch() == kind.url_variable()
    ]
    return {tool.name: arguments(tool) for tool in DEFAULT} | {
        "settings": table(
            ("Name", "Default", "Meaning"), [(code(name.upper()), code(f.default), f.description) for name, f in fields]
        ),
        "providers": table(("Provider", "Key", "Address"), dict.fromkeys(providers)),
        "prices": table(
            ("Name", "Dollars", "Per"), [(code(name), f"{usd:g}", per) for name, (usd, per) in PRICES.items()]
        ),
    }


def pages():
    """Each page's path, and its text with every generated block up to date."""
    made = blocks()
    marked = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    for path in (ROOT / "docs/tools.md", ROOT / "docs/settings.md"):
        yield path, marked.sub(lambda match: f"{match[1]}{made.pop(match[2])}\n{match[3]}", path.read_text("utf-8"))
    assert not made, f"no page has a place for {list(made)}"


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
