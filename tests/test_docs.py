"""Each page's examples run in order, in a folder with a copy of examples/."""

import doctest
import re
import shlex
import shutil
from pathlib import Path

import pytest

from deburr import Pipeline

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# A command, and the output that stands below it.
COMMANDS = {"sh": r"(?m)^deburr (.*)()", "console": r"(?m)^\$ deburr (.*)\n((?:(?!\$ ).*\n)*)"}
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_examples_hold(path, command, write):
    shutil.copytree(ROOT / "examples", "examples", ignore=shutil.ignore_patterns(".deburr", "out"))
    names = {}
    for language, text in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", path.read_text("utf-8")):
        if language == "yaml" and (name := re.match(r"# (\S+\.yaml)\n", text)):
            write(name[1], text)
        elif language == "yaml":
            assert Pipeline(write("example.yaml", text)).config.fields
        elif language == "pycon":
            test = doctest.DocTestParser().get_doctest(text, names, path.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif language in COMMANDS:
            for line, shown in re.findall(COMMANDS[language], text):
                code, output = command(*shlex.split(line, comments=True))
                assert code == 0, output
                assert doctest.OutputChecker().check_output(shown or "...", output, FLAGS), output


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_the_links_lead_somewhere(path):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / name if name else path
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
