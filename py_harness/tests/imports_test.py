"""Imports run one way."""

import ast
from pathlib import Path

import opgauge

PACKAGE = Path(opgauge.__file__).parent
# A module may import from its own layer and from those before it.
LAYERS = [
    ["errors", "files", "backends", "dtypes", "numerics", "text"],
    ["program"],
    ["table", "results.model", "results.causes"],
    ["oracle", "cases"],
    ["engines", "judge"],
    ["runner", "sweep", "shrink"],
    ["expectations", "results", "reports", "repro", "graphs", "models", "fuzz"],
    ["cli", "testing", "__main__"],
]
RANKS = {name: rank for rank, names in enumerate(LAYERS) for name in names}
FRAMEWORKS = {"jax", "jaxlib", "tensorflow", "iree", "ai_edge_litert"}


def rank_of(module):
    parts = module.split(".")[1:]
    return RANKS.get(".".join(parts[:2]), RANKS.get(parts[0])) if parts and parts[0] != "__init__" else 0


def imports():
    for path in PACKAGE.rglob("*.py"):
        module = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield module, node.module
            elif isinstance(node, ast.Import):
                yield from ((module, alias.name) for alias in node.names)


def test_no_module_imports_from_a_later_layer():
    own = [(module, imported) for module, imported in imports() if imported.startswith("opgauge")]
    assert len(own) > 500
    assert sorted({pair for pair in own if rank_of(pair[1]) > rank_of(pair[0])}) == []


def test_the_oracle_and_the_judge_import_no_framework():
    users = {module for module, imported in imports() if imported.partition(".")[0] in FRAMEWORKS}
    assert {module.split(".")[1] for module in users if rank_of(module) < RANKS["expectations"]} == {
        "engines"
    }
