"""What `memories/moved.py` lists is still found by its old path."""

import ast
import pickle
import sys
from importlib import import_module
from pathlib import Path

import pytest

from memories import moved

ROOT = Path(__file__).parents[2]


@pytest.fixture
def shop(tmp_path, monkeypatch):
    """A package whose `till` moved to `checkout`, and whose `Basket` left `shelves`."""
    files = {
        "__init__.py": "",
        "checkout/__init__.py": "",
        "checkout/baskets.py": "from shop import shelves\nclass Basket: pass\n",
        "shelves.py": "ROWS = 3\n",
    }
    for name, text in files.items():
        (tmp_path / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "shop" / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(moved.MODULES, "shop.till", "shop.checkout")
    monkeypatch.setitem(moved.NAMES, "shop.shelves", {"shop.checkout.baskets": "Basket Trolley=Basket"})
    yield
    for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
        del sys.modules[name]


def test_a_moved_package_takes_its_modules_along(shop):
    old = import_module("shop.till.baskets")

    assert old is import_module("shop.checkout.baskets")
    assert old.__spec__.name == "shop.checkout.baskets"
    assert pickle.loads(b"cshop.till.baskets\nBasket\n.") is old.Basket
    with pytest.raises(ModuleNotFoundError, match=r"shop\.till\.scales"):
        import_module("shop.till.scales")


def test_a_name_that_left_is_loaded_only_when_asked_for(shop):
    from shop import shelves

    assert (shelves.ROWS, "shop.checkout" in sys.modules) == (3, False)
    assert shelves.Basket is shelves.Trolley is import_module("shop.checkout.baskets").Basket
    assert not hasattr(shelves, "Scales")


def test_every_entry_of_the_table_leads_somewhere():
    for old, new in moved.MODULES.items():
        assert import_module(old) is import_module(new)
        assert not (ROOT / f"{old.replace('.', '/')}.py").exists(), f"{old} would never be read"
    for module in moved.NAMES:
        for old, (home, new) in moved.names_that_left(module).items():
            assert getattr(import_module(module), old) is getattr(import_module(home), new), (module, old)


def imported_paths(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_the_source_uses_no_old_path():
    """import-linter and mypy would not see such an import."""
    old_names = {f"{module}.{name}" for module in moved.NAMES for name in moved.names_that_left(module)}
    found = [
        f"{file.relative_to(ROOT)}: {path}"
        for package in ("hippocampus", "api", "connectors", "memories")
        for file in (ROOT / package).rglob("*.py")
        for path in imported_paths(file.read_bytes())
        if moved.new_path(path) or path in old_names
    ]

    assert found == []
