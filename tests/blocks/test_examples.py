"""The examples in the blocks' docstrings run, and print what they say."""

import doctest
import importlib
import inspect
import pkgutil
import re
from collections import Counter
from pathlib import Path

import pytest

import fadeline.blocks

NOT_MATHEMATICS = {
    "binary_codes.require_length",  # It only checks its arguments.
    "derivatives.layout_with_derivatives",  # It describes a stream, and computes nothing.
    "lsf.put_in_order",  # It is the kernel of `ordered`.
}


def find_modules():
    """Return every module under `fadeline.blocks`."""
    found = pkgutil.walk_packages(fadeline.blocks.__path__, "fadeline.blocks.")
    return [fadeline.blocks, *(importlib.import_module(each.name) for each in found)]


def find_examples(modules):
    """Return the doctests of these modules."""
    finder = doctest.DocTestFinder()
    # With no globals, an example must import all that it uses, as a reader would have to.
    return [test for module in modules for test in finder.find(module, globs={}) if test.examples]


MODULES = find_modules()
EXAMPLES = find_examples(MODULES)


def test_every_prompt_in_the_source_is_collected():
    written = Counter()
    for path in Path(fadeline.blocks.__file__).parent.rglob("*.py"):
        written[path] = len(re.findall(r"(?m)^ *>>> ", path.read_text("utf-8")))
    collected = Counter()
    for test in EXAMPLES:
        collected[Path(test.filename)] += len(test.examples)
    assert collected
    assert collected == written


def test_every_shared_mathematical_function_has_an_example():
    with_example = {test.name for test in EXAMPLES}
    without = set()
    for module in MODULES:
        package, _, short_name = module.__name__.removeprefix("fadeline.blocks.").partition(".")
        # The vector instructions of `lanes` can be called only from a compiled kernel.
        if package not in ("mathematics", "mixtures") or short_name == "lanes":
            continue
        for name, value in vars(module).items():
            is_function = inspect.isfunction(inspect.unwrap(value))
            is_own = is_function and value.__module__ == module.__name__
            if is_own and name[0] != "_" and f"{module.__name__}.{name}" not in with_example:
                without.add(f"{short_name}.{name}")
    assert without == NOT_MATHEMATICS


@pytest.mark.parametrize(
    "example", EXAMPLES, ids=lambda example: example.name.removeprefix("fadeline.blocks.")
)
def test_an_example_prints_what_it_says(example):
    report = []
    result = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert not result.failed, "".join(report)
