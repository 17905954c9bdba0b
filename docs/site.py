"""A hook for MkDocs. The README becomes the site's first page, and linked source files go along."""

import posixpath
import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[1]
LINK = re.compile(r"(?<=\]\()(?!https?:|#)([^)\s#]+)")


def on_files(files, config):
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    readme = LINK.sub(lambda link: posixpath.relpath(link[0], "docs"), readme)
    files.append(File.generated(config, "index.md", content=readme))
    for page in list(files.documentation_pages()):
        page.content_string = _with_links_in_the_site(page, files, config)
    return files


def _with_links_in_the_site(page, files, config):
    folder = posixpath.dirname(page.src_uri)

    def within_the_site(link):
        target = posixpath.normpath(posixpath.join("docs", folder, link[0]))
        if target.startswith("docs/"):
            return link[0]
        name = "index.md" if target == "README.md" else _copy(target, files, config)
        return posixpath.relpath(name, folder or ".")

    return LINK.sub(within_the_site, page.content_string)


def _copy(target, files, config):
    """A browser shows a file only if its name says that it is text. A notebook is for saving."""
    name = f"source/{target}" + ("" if target.endswith(".ipynb") else ".txt")
    if not files.get_file_from_path(name):
        files.append(File.generated(config, name, abs_src_path=str(ROOT / target)))
    return name
