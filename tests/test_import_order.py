"""Imports point down the layers, and no module depends on itself by way of others."""

import ast
from graphlib import TopologicalSorter

from tests.support.reference import ROOT

PACKAGE = ROOT / "shared/searchport"
# From the top. Those on one line may not import one another. A longer name overrides its package's place.
LAYERS = [
    "__main__",
    "cli lambdas",
    "server",
    "tools",
    "api",
    "research crawl",
    "evidence",
    "citations",
    "links",
    "search pages",
    "passages links.targets",
    "links.recent",
    "jobs",
    "routing",
    "providers",
    "access",
    "store",
    "call settings",
    "util",
    "errors",
]
DEPTHS = {name: depth for depth, layer in enumerate(LAYERS) for name in layer.split()}
MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imports(path):
    """The modules that a file imports anywhere: at its top, in a function, or only for types."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        names = []
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        for name in names:
            if name.startswith("searchport.") and name != "searchport.__version__":
                inner = name.removeprefix("searchport.")
                yield inner if inner in MODULES else inner.rpartition(".")[0]


GRAPH = {name: set(imports(path)) for name, path in MODULES.items()}


def layer(module):
    return max((name for name in DEPTHS if f"{module}.".startswith(f"{name}.")), key=len)


def test_imports_point_down_the_layers():
    upward = [
        f"{module} imports {imported}"
        for module, dependencies in GRAPH.items()
        for imported in dependencies
        if layer(imported) != layer(module) and DEPTHS[layer(imported)] <= DEPTHS[layer(module)]
    ]
    assert upward == []


def test_there_is_no_cycle():
    assert len(list(TopologicalSorter(GRAPH).static_order())) == len(MODULES)
