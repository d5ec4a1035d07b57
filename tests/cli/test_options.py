import ast
import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from string import Formatter

import pytest

import untaught
from untaught.cli import app
from untaught.cli.flags import IRREGULAR
from untaught.steps.methods.registry import METHODS

COMMANDS = {name: build() for name, build in app.COMMANDS.items()}
FUNCTIONS = {
    **{name: name.replace("-", "_") for name in ("explore", "validate", "rfm", "segment-models", "recommend", "apply")},
    **{name: f"find_{name}" for name in ("anomalies", "rules", "communities")},
    "cluster": "find_groups",
    "reduce": "find_components",
}


@pytest.mark.parametrize(("name", "function"), FUNCTIONS.items())
def test_a_function_takes_and_documents_just_its_command_s_options(name, function):
    function = getattr(untaught, function)
    parameters = inspect.signature(function).parameters
    assert {each.name for each in COMMANDS[name].params} - {"out", "json", "format", "verbose"} == set(parameters)
    for each in parameters.values():
        default = "" if each.default is each.empty else f", default={each.default!r}"
        assert f"\n{each.name} : {each.annotation}{default}\n    " in function.__doc__


def test_an_option_with_no_effect_is_refused_in_python():
    with pytest.raises(TypeError, match="image_model"):
        untaught.recommend("log.csv", user="a", item="b", image_model="other")


def test_each_irregular_flag_is_that_of_an_option():
    assert set(IRREGULAR) <= {each.name for command in COMMANDS.values() for each in command.params}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_with_one_value_refuses_a_second(command, name):
    parameters = COMMANDS[name].params
    required = [each for each in parameters if each.required]
    for option in parameters:
        if option.param_type_name == "option" and not option.is_flag and "Repeatable" not in option.help:
            words = [word for each in required for word in [*each.opts[: each.param_type_name == "option"], "1"]]
            twice = [option.opts[0], "1", option.opts[0], "2"]
            assert f"{option.opts[0]} takes one value" in command(name, *words, *twice, expect=2).err


def test_a_column_gets_one_weight(command):
    assert '"a" more than once' in command("explore", "t.csv", "--weight", "a=1", "--weight", "a=2", expect=2).err


def test_help_imports_no_numpy():
    code = "import sys, untaught.cli.app; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_command_in_the_summary_repeats_the_run_and_a_later_run_leaves_nothing_stale(command, penguins):
    shutil.copy(penguins, "p.csv")
    words = "cluster p.csv --method kmeans -k 2 --weight body_mass_g=2.5 --name 0=a=b --sql --no-rows --format parquet"
    first = json.loads(command(*words.split(), "--json", "--out", "o").out)
    assert json.loads(command(*shlex.split(first["command_line"])[1:], "--json").out) == first
    assert Path("p-cluster/rows.parquet").exists()
    command("validate", "p.csv", "--labels", "species", "--out", "o")
    assert sorted(path.name for path in Path("o").iterdir()) == ["report.html", "summary.json"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
@pytest.mark.parametrize("format", ["csv", "parquet"])
def test_names_that_are_not_utf_8(command, penguins, format):
    name = os.fsdecode(b"caf\xe9")
    shutil.copy(penguins, f"{name}.csv")
    assert "caf\ufffd.csv" in command("reduce", f"{name}.csv", "--format", format).out
    shutil.copy("caf\ufffd-reduce/model.untaught", f"{name}.untaught")
    Path(name).mkdir()
    command("apply", f"{name}.untaught", f"{name}.csv", "--out", name, "--format", format, "--json")
    assert Path(name, f"rows.{format}").exists()


def test_the_help_names_every_method():
    (method,) = (each for each in COMMANDS["cluster"].params if each.name == "method")
    assert set(METHODS) <= set(re.findall(r"\w+", method.help))


def syntax_below_cli():
    package = Path(untaught.__file__).parent
    for path in package.rglob("*.py"):
        if path.parent != package / "cli":
            yield from ((path.name, node) for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def test_each_option_that_a_message_names_exists():
    known = {each.name for command in COMMANDS.values() for each in command.params}
    named = set()
    for _, node in syntax_below_cli():
        match node:
            case ast.Call(ast.Name("Message" | "OptionError"), [ast.Constant(template)], facts):
                placeholders = {name for _, name, _, _ in Formatter().parse(template) if name}
                named |= placeholders - {fact.arg for fact in facts}
            case ast.Call(ast.Name("option"), [ast.Constant(name)]):
                named.add(name)
    assert "dates" in named
    assert named <= known


def test_no_string_outside_the_command_line_names_a_flag():
    """But for the comments of segments.sql, which is the same file whichever interface wrote it."""
    nodes = [(name, node) for name, node in syntax_below_cli() if name != "sql.py"]
    docstrings = {id(node.value) for _, node in nodes if isinstance(node, ast.Expr)}
    flags = {flag for command in COMMANDS.values() for each in command.params for flag in each.opts if flag[0] == "-"}
    pattern = re.compile(rf"(?<![\w-])({'|'.join(flags)})(?![\w-])")
    strings = [(name, node) for name, node in nodes if isinstance(node, ast.Constant) and id(node) not in docstrings]
    assert [(name, node.value) for name, node in strings if pattern.search(str(node.value))] == []
