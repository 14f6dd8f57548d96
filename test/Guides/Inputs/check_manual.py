"""Lists the faults of a manual: pages that no test runs, and names that lead nowhere."""

import re
import subprocess
import sys
from pathlib import Path

from run_guide import FENCE, SHOWN

root = Path(sys.argv[1]).resolve()
readme = root / "README.md"
tests = "".join(test.read_text() for test in root.glob("test/**/*.test"))
pass_flags = subprocess.check_output(["pane-opt", "--help"], text=True).split()


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def index_of(page):
    """The README that must list `page`: that of its folder, or for a README the next one up."""
    return (page.parent.parent if page.name == readme.name else page.parent) / readme.name


def find_faults(page):
    name, text = page.relative_to(root), page.read_text()
    blocks, prose = FENCE.findall(text), FENCE.sub("", text)
    if any(kind not in SHOWN for kind, _ in blocks) and f"run_guide %source/{name}" not in tests:
        yield "has examples, but no test runs it"
    if page != readme:
        index = index_of(page)
        if f"]({page.relative_to(index.parent)})" not in index.read_text():
            yield f"is not listed in {index.relative_to(root)}"

    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield f"has a dead link to {link}"

    # Files and passes that examples make up are checked by running those.
    quoted = re.findall(r"`([^`]*)`", prose) + [body for kind, body in blocks if kind in SHOWN]
    examples = "".join(kind + body for kind, body in blocks if kind not in SHOWN)
    for word in sorted(set(" ".join(quoted).split())):
        if path := re.fullmatch(r"(bench|docs|examples|include|lib|scripts|test)/[\w./-]*", word):
            if not (root / path[0]).exists() and word not in examples:
                yield f"names {word}, which does not exist"
        elif flag := re.match(r"--(pane|convert)-[\w-]+", word):
            if flag[0] not in pass_flags and flag[0] not in examples:
                yield f"names {flag[0]}, which pane-opt lacks"

    # The generated references give each op and pass a heading, and then its summary in italics.
    for heading, body in re.findall(
        r"^### `(.*?)`.*\n\n_.*_\n((?:(?!#).*\n)*)", text, re.MULTILINE
    ):
        if heading.startswith("--") and not body.strip():
            yield f"has no description of {heading}"
        if heading.startswith("pane.") and not re.search(f"```mlir(?s:.*){heading}", body):
            yield f"has no example of {heading}"


pages = [readme, *sorted(root.glob("docs/**/*.md"))]
faults = [f"{page.relative_to(root)} {fault}" for page in pages for fault in find_faults(page)]
sys.exit("\n".join(faults) or None)
