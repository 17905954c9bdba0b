"""Runs the examples of each page, in order, in one empty folder.

A block whose first line is a comment with just a file name is saved under that name. Other Python
blocks are run, and so is each `higgle` line of a shell block. An `output` block holds lines that
the last of those printed.
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```$", re.M | re.S)
RUNNABLE = [
    page for page in PAGES if re.search(r"^```(python|sh)$", page.read_text(encoding="utf-8"), re.M)
]


def name(page):
    return str(page.relative_to(ROOT))


def words(text):
    """What is left whatever the width of the terminal."""
    return " ".join(re.sub("─+", "", text).split())


@pytest.mark.parametrize("page", RUNNABLE, ids=name)
def test_the_examples_run_and_print_what_the_page_shows(page, cli, write, capsys, request):
    text = page.read_text(encoding="utf-8")
    if re.search(r"^higgle (league |.*--isolate)", text, re.M):
        request.getfixturevalue("bubblewrap")
    if "negmas.sao" in text:
        pytest.importorskip("negmas")
    namespace = {"__name__": "__main__"}
    printed = ""
    for language, code in BLOCK.findall(text):
        file = re.match(r"# ([\w/.-]+\.\w+)\n", code)
        if file:
            write(file[1], code[file.end() :] if language in ("csv", "text") else code)
        elif language == "python":
            exec(compile(code, str(page), "exec"), namespace)
            printed = capsys.readouterr().out
        elif language == "sh":
            for line in re.findall(r"^higgle (.*)", code.replace("\\\n", " "), re.M):
                done = cli(*shlex.split(line, comments=True))
                assert done.returncode == 0, f"higgle {line}\n{done.stderr}"
                printed = done.stdout
        elif language == "output":
            for excerpt in code.split("\n...\n"):
                assert words(excerpt) in words(printed)


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", target.read_text(encoding="utf-8")), re.M)
    return anchor in [
        re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
    ]


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"\]\((?!https?:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", text))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_notebook_runs_and_shows_its_results_as_pages(tmp_path):
    notebook = nbformat.read(ROOT / "examples/first_agent.ipynb", as_version=4)
    nbclient.execute(notebook, cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert any("Clear of next" in page for page in pages)


def test_the_site_builds_and_its_search_knows_every_page(tmp_path):
    options = ["--strict", "--config-file", ROOT / "mkdocs.yml", "--site-dir", tmp_path]
    done = subprocess.run([sys.executable, "-m", "mkdocs", "build", *options], capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    index = (tmp_path / "search/search_index.json").read_text(encoding="utf-8")
    for page in PAGES[1:]:
        assert f'"{page.relative_to(ROOT / "docs").with_suffix(".html").as_posix()}' in index
