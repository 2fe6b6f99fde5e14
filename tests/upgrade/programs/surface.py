"""Prints what this code offers to its callers, and what it demands of them, as sentences that can be compared.

Given nothing, it finds its own Python names. Given the `names` that another run found, it describes those.
"""

import ast
import dis
import importlib
import inspect
import json
import os
import re
import sys
from pathlib import Path

import click
import django

PACKAGES = ("hippocampus", "api", "connectors", "memories")
ROOT = Path(os.environ["PYTHONPATH"])
MISSING = object()

offers = set()
# What a caller must give -> what it is given to. A new demand breaks only those who called that before.
demands = {}


def offer(owner, part, *, required=False):
    offers.update((owner, f"{owner}: {part}"))
    if required:
        demands[f"{owner}: {part}"] = owner


def start_django():
    """Some variables' names are put together as the settings load, so the lookups are watched."""
    environment = type(os.environ)
    look_up = environment.__getitem__

    def watched(self, name):
        if name.startswith("HIPPOCAMPUS_"):
            offers.add(f"variable {name}")
        return look_up(self, name)

    environment.__getitem__ = watched
    django.setup()
    environment.__getitem__ = look_up


def sources():
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        module = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        yield module, path.name == "__init__.py", ast.parse(path.read_bytes())


def strings(module, tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.JoinedStr):
            yield ast.unparse(node)[2:-1].replace("{__name__}", module)


def describe_settings(modules):
    from hippocampus.client.config import OPTIONS

    offers.update(f"option {name}" for name in OPTIONS)
    for module, _, tree in modules:
        offers.update(
            f"variable {text}" for text in strings(module, tree) if re.fullmatch(r"HIPPOCAMPUS_\w+", text)
        )
        for node in ast.walk(tree):
            match node:
                case ast.Call(
                    func=ast.Attribute(value=ast.Name(id="env")), args=[ast.Constant(value=name), *_]
                ):
                    offers.add(f"variable HIPPOCAMPUS_{name}")


def describe_routes(patterns, prefix=""):
    for one in patterns:
        # What the view calls a part of the address is its own affair.
        route = prefix + re.sub(r"(?<=\(\?P)<\w+>|:\w+(?=>)", "", str(one.pattern))
        if hasattr(one, "url_patterns"):
            describe_routes(one.url_patterns, route)
        else:
            offers.add(f"route /{route}")


def describe_schema(owner, schema, components, *, is_input, seen=()):
    if reference := schema.get("$ref"):
        if reference in seen:
            return
        schema, seen = components[reference.rpartition("/")[2]], (*seen, reference)
    inner = [*schema.get("allOf", ()), *schema.get("oneOf", ()), *schema.get("anyOf", ())]
    for part in inner + [schema[key] for key in ("items", "additionalProperties") if key in schema]:
        if isinstance(part, dict):
            describe_schema(owner, part, components, is_input=is_input, seen=seen)
    for value in schema.get("enum", ()):
        offer(owner, f"value {value}")
    if "type" in schema:
        offer(owner, f"as {schema['type']}")
    for name, field in schema.get("properties", {}).items():
        offer(owner, name, required=is_input and name in schema.get("required", ()))
        describe_schema(f"{owner}: {name}", field, components, is_input=is_input, seen=seen)


def describe_rest():
    from drf_spectacular.generators import SchemaGenerator

    document = SchemaGenerator().get_schema(public=True)
    components = document["components"]["schemas"]
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            call = f"{method.upper()} {re.sub(r'{[^}]*}', '{}', path)}"
            offers.update((call, f"{call} request"))
            for parameter in operation.get("parameters", ()):
                if parameter["in"] != "path":
                    offer(call, f"?{parameter['name']}", required=parameter.get("required", False))
            for body in operation.get("requestBody", {}).get("content", {}).values():
                describe_schema(f"{call} request", body["schema"], components, is_input=True)
            for status, reply in operation["responses"].items():
                for body in reply.get("content", {}).values() if status.startswith("2") else ():
                    describe_schema(f"{call} reply", body["schema"], components, is_input=False)


def describe_tools():
    from api.mcp.server import registry

    for name, tool in registry.TOOLS.items():
        describe_schema(f"tool {name}", tool.definition.input_schema, {}, is_input=True)


def describe_command(command, name):
    offers.add(name)
    arguments = [one for one in command.params if isinstance(one, click.Argument)]
    for one in command.params:
        spellings = (
            [f"argument {arguments.index(one) + 1}"] if one in arguments else one.opts + one.secondary_opts
        )
        for spelling in spellings:
            offer(name, spelling, required=one.required and spelling == spellings[0])
            offer(f"{name}: {spelling}", "alone" if getattr(one, "is_flag", False) else "with a value")
            for choice in getattr(one.type, "choices", ()):
                offer(f"{name}: {spelling}", f"value {choice}")
    if isinstance(command, click.Group):
        context = click.Context(command)
        for word in command.list_commands(context):
            describe_command(command.get_command(context, word), f"{name} {word}")


def describe_models():
    from django.apps import apps

    for model in apps.get_models():
        for field in model._meta.get_fields() if is_ours(model) else ():
            offer(f"model {model._meta.label}", field.name)
            for value, _ in getattr(field, "choices", None) or ():
                offer(f"model {model._meta.label}: {field.name}", f"value {value}")


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).partition(".")[0] in PACKAGES


def find(module, *attributes):
    try:
        found = importlib.import_module(module)
    except ImportError:
        return MISSING
    for attribute in attributes:
        found = getattr(found, attribute, None if is_set_by_constructor(found, attribute) else MISSING)
    return found


def is_set_by_constructor(owner, attribute):
    """A property may become a plain attribute, which only an instance has."""
    code = getattr(owner.__init__, "__code__", None) if inspect.isclass(owner) else None
    steps = dis.get_instructions(code) if code else ()
    return any((step.opname, step.argval) == ("STORE_ATTR", attribute) for step in steps)


def defined_in(tree):
    """Each name that the module's own text makes, and whether it is a function or a class."""
    for node in tree.body:
        match node:
            case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
                yield name, True
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield name, False


def members(thing):
    owners = [owner for owner in thing.__mro__ if is_ours(owner)] if inspect.isclass(thing) else []
    found = {
        name
        for owner in owners
        for name, value in vars(owner).items()
        if inspect.isroutine(value) or isinstance(value, property) or type(value) is owner
    }
    return [name for name in found if not name.startswith("_") and hasattr(thing, name)]


def own_names(modules):
    manual = "\n".join(path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    mentioned = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    for module, is_package, tree in modules:
        yield [module]
        if ".migrations." in module:
            continue
        loaded = importlib.import_module(module)
        names = {name for name, is_code in defined_in(tree) if is_code or is_package or name in mentioned}
        if is_package:
            names |= {name for name, value in vars(loaded).items() if is_ours(value) or name.isupper()}
        names = {name for name in names if not name.startswith("_") or name == "__version__"}
        for name in sorted(names | set(getattr(loaded, "__all__", ()))):
            yield [module, name]
            yield from ([module, name, member] for member in members(getattr(loaded, name)))


def job_paths(modules):
    """Every string that is the dotted path of a function: the queue and the schedule store those."""
    known = {module for module, _, _ in modules}
    for text in {text for module, _, tree in modules for text in strings(module, tree)}:
        module, _, name = text.rpartition(".")
        if module in known and inspect.isfunction(find(module, name)):
            yield text


def describe_name(path):
    thing, name = find(*path), f"name {'.'.join(path)}"
    if thing is MISSING:
        return
    offers.add(name)
    if not (is_ours(thing) and (inspect.isroutine(thing) or inspect.isclass(thing))):
        return
    try:
        parameters = inspect.signature(thing).parameters.values()
    except ValueError:  # An exception that keeps the built-in constructor.
        return
    for position, one in enumerate(parameters, 1):
        if one.kind in (one.VAR_POSITIONAL, one.VAR_KEYWORD):
            offer(name, one.kind.description)
            continue
        offer(name, one.name, required=one.default is one.empty)
        if one.kind != one.KEYWORD_ONLY:
            offer(f"{name}: {one.name}", f"in position {position}")


def main(given):
    start_django()
    from django.urls import get_resolver

    import hippocampus
    from hippocampus.cli import cli

    assert Path(hippocampus.__file__).is_relative_to(ROOT), hippocampus.__file__
    modules = list(sources())
    asked = given or {"names": list(own_names(modules)), "jobs": sorted(job_paths(modules))}
    describe_settings(modules)
    describe_routes(get_resolver().url_patterns)
    describe_rest()
    describe_tools()
    describe_command(cli, "command hippocampus")
    describe_models()
    for path in asked["names"]:
        describe_name(path)
    offers.update(f"job {path}" for path in asked["jobs"] if callable(find(*path.rsplit(".", 1))))
    return asked | {"offers": sorted(offers), "demands": demands}


print(json.dumps(main(json.load(sys.stdin))))
