"""What `lint-imports` cannot see: attributes, files outside the package, and cycles of modules."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

import grimp

ROOT = Path(__file__).parent.parent
OUTSIDE = ["app.py", "pages/*.py", "legomem_core/ui/**/*.py", "legomem_core/cli/**/*.py"]
ASKS_A_BANK = r"bank(\(\))?\.retrieve\("


def reaches_the_store(node):
    if isinstance(node, ast.Attribute):
        return node.attr in ("store", "_store")
    if isinstance(node, ast.ImportFrom):
        return any("store" in f"{node.module}.{name.name}".split(".") for name in node.names)
    return isinstance(node, ast.Import) and any("store" in n.name.split(".") for n in node.names)


def places_in(source):
    return [node.lineno for node in ast.walk(ast.parse(source)) if reaches_the_store(node)]


def test_no_page_or_command_reaches_the_store():
    assert places_in("from legomem_core import store\nbank.store\nbank.restore()") == [1, 2]
    for pattern in OUTSIDE:
        found = {file: places_in(file.read_text("utf-8")) for file in ROOT.glob(pattern)}
        assert found
        assert {file: lines for file, lines in found.items() if lines} == {}


def test_the_products_own_searches_do_not_pass_for_an_agents():
    """`Bank.retrieve` notes that an agent has asked."""
    files = [*ROOT.glob("legomem_core/**/*.py"), *ROOT.glob("pages/*.py")]
    asking = [file.name for file in files if re.search(ASKS_A_BANK, file.read_text("utf-8"))]
    assert sorted(asking) == ["mcp_server.py", "snippets.py"]


def test_no_module_imports_itself_through_others():
    graph = grimp.build_graph("legomem_core", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert set(TopologicalSorter(imports).static_order()) == graph.modules
