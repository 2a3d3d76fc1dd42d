"""Describes the interfaces of whichever `application_connector` is imported. Run, it prints them as JSON."""

import enum
import json
import typing
from pathlib import Path

import typer.main
import yaml

import application_connector
from application_connector.api import clients, problems, reasons
from application_connector.commands.program import LazyCommand, app

ROOT = Path(application_connector.__file__).parents[2]


def commands(command=None, path="application-connector"):
    """By command: each spelling of each option, hidden ones too, and the arguments by position."""
    command = command or typer.main.get_command(app)
    if isinstance(command, LazyCommand):
        command = command.load()
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each.param_type_name == "option"]
    found = {
        path: {f"argument {at}": _parameter(each) for at, each in enumerate(arguments, 1)}
        | {flag: _parameter(each) for each in options for flag in (*each.opts, *each.secondary_opts)}
    }
    for name, below in getattr(command, "commands", {}).items():
        found |= commands(below, f"{path} {name}")
    return found


def _parameter(parameter):
    annotation = parameter.type_descriptor.annotation
    enums = [each for each in (annotation, *typing.get_args(annotation)) if isinstance(each, enum.EnumType)]
    facts = {
        "switch": getattr(parameter, "is_flag", False),
        "required": parameter.required,
        "repeats": parameter.multiple or parameter.nargs == -1,
        "choices": [member.value for each in enums for member in each],
    }
    default = json.loads(json.dumps(parameter.default, default=str))
    return {"default": default} | {key: value for key, value in facts.items() if value}


def chart_values():
    """By chart, the path of each value."""

    def leaves(values, path=""):
        if not (isinstance(values, dict) and values):
            return [path.removeprefix(".")]
        return [leaf for key, value in values.items() for leaf in leaves(value, f"{path}.{key}")]

    files = sorted((ROOT / "charts").rglob("values.yaml"))
    return {file.parent.name: leaves(yaml.safe_load(file.read_text())) for file in files}


def words():
    """The values of each enum that scripts and alerts match on."""
    modules = (clients, problems, reasons)
    enums = (each for module in modules for each in vars(module).values() if isinstance(each, enum.EnumType))
    return {each.__name__: [member.value for member in each] for each in enums if len(each)}


if __name__ == "__main__":
    print(json.dumps({"commands": commands(), "chart-values": chart_values(), "words": words()}))
