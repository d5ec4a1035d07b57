"""How `make docs` builds the site. Its source is the whole repository, so that links to the README are checked too."""

import re

from sphinx.application import Sphinx

project = html_title = "untaught"
extensions = ["myst_parser"]
root_doc = "docs/index"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md", "src/untaught/data/README.md"]
myst_heading_anchors = 4
smartquotes = False  # they would turn the two hyphens of an option into a dash

html_theme = "furo"
html_static_path = html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
html_show_search_summary = False  # a page that is opened from disk may not fetch the others


def add_navigation(_app: Sphinx, page: str, source: list[str]) -> None:
    """Make a part of the sidebar from each section of index.md, which so stays plain Markdown."""
    if page == root_doc:
        for section in source[0].split("\n## ")[1:]:
            caption = section.partition("\n")[0]
            links = re.findall(r"\[([^]]+)\]\(([^)#]+)\.md\)", section)
            entries = "".join(f"{title} <{target}>\n" for title, target in links)
            source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n"


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_navigation)
