"""`python -m tests.docs.reference` writes, from the code, the tables in docs/tools.md and docs/settings.md and the
provider names in template.yaml."""

import re
import textwrap

from searchport.api.requests.base import specs
from searchport.providers.registry import ADAPTERS, MODELS, PRICES, SEARCHERS
from searchport.settings import Settings
from searchport.tools.catalog import DEFAULT
from searchport.tools.search import SEARCH
from tests.support.reference import ROOT


def table(header, rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows))


def code(value):
    if value in (None, "", (), {}):
        return ""
    if isinstance(value, bool):
        value = str(value).lower()
    return f"`{value}`"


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
    parts = [tool.description]
    if rows:
        parts.append(table(("Argument", "Values", "Default", "Meaning"), rows))
    if shared:
        parts.append(f"As in `search`: {', '.join(map(code, shared))}.")
    return "\n\n".join(filter(None, parts))


def provider_row(adapter):
    name = code(adapter.name)
    if "SCRAPE" in adapter.url_variable():
        name += " as a reader"
    return name, code(adapter.key_variable), code(adapter.url_variable())


def blocks():
    fields = [(name, field) for name, field in Settings.model_fields.items() if field.description]
    providers = [
        provider_row(kind)
        for kind in ADAPTERS
        if kind.key_variable or kind.default_url or kind.switch() == kind.url_variable()
    ]
    return {tool.name: arguments(tool) for tool in DEFAULT} | {
        "settings": table(
            ("Name", "Default", "Meaning"), [(code(name.upper()), code(f.default), f.description) for name, f in fields]
        ),
        "providers": table(("Provider", "Key", "Address"), dict.fromkeys(providers)),
        "models": table(
            ("Provider", "Model", "Default"),
            [(code(kind.name), code(kind.model_variable), code(kind.default_model)) for kind in MODELS],
        ),
        "prices": table(
            ("Name", "Dollars", "Per"), [(code(name), f"{usd:g}", per) for name, (usd, per) in PRICES.items()]
        ),
    }


def with_provider_names(template):
    """The template with every searcher's names in the pattern of `ProviderOrder`, on lines that YAML joins."""
    names = "| ".join(name for kind in SEARCHERS for name in (kind.name, *kind.aliases))
    lines = textwrap.wrap(names, 120, break_on_hyphens=False)
    written = "".join(f"      {line.replace(' ', '')}\\\n" for line in lines)
    place = re.compile(r"(\n  ProviderOrder:\n(?:    .*\n)*?    AllowedPattern: .*\n)(?: {6}[\w|-]+\\\n)+")
    template, count = place.subn(lambda match: match[1] + written, template)
    assert count == 1, "the pattern of ProviderOrder has no place for the names"
    return template


def pages():
    """Each file's path, and its text with every generated block up to date."""
    made = blocks()
    marked = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
    for path in (ROOT / "docs/tools.md", ROOT / "docs/settings.md"):
        yield path, marked.sub(lambda match: f"{match[1]}{made.pop(match[2])}\n{match[3]}", path.read_text("utf-8"))
    assert not made, f"no page has a place for {list(made)}"
    template = ROOT / "template.yaml"
    yield template, with_provider_names(template.read_text("utf-8"))


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, "utf-8")
