"""Runs the examples of a page of the manual in the current folder, in their order.

The words after a fence say what happens to its block:

  sh, python          it is run
  mlir                pane-opt must accept it
  output              the last block that ran must have printed this last
  LANGUAGE excerpt    that block must have printed these lines, in this order
  LANGUAGE from=PATH  the same, of a file of the project
  LANGUAGE file=PATH  it is saved
  diff file=PATH      the file is edited; the lines around a change say where
  console, text       it is only shown: commands that install or take minutes, and diagrams

In an excerpt, `...` stands for any text, a name such as %12 for any other, and a line may be a part
of a longer one.
"""

import contextlib
import io
import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^ *```(.*)\n((?s:.*?))^ *```", re.MULTILINE)
SHOWN = ("console", "text", "")
# Examples get the Python that has the test packages.
PRELUDE = f'python3() {{ "{sys.executable}" "$@"; }}\n'


def check_excerpt(excerpt, text, origin):
    def normalize(lines):
        return re.sub(r"[ \t]+", " ", re.sub(r"%[\w-]+", "%", lines))

    text, position = normalize(text), 0
    for line in excerpt.splitlines():
        pieces = (re.escape(piece.strip()) for piece in normalize(line).split("..."))
        found = re.compile(".*?".join(pieces)).search(text, position)
        if not found:
            sys.exit(f"the guide shows\n{excerpt}but {origin} lacks this line there:\n{line}")
        position = found.end()


def edit(path, diff):
    lines = [line if line != "\n" else " \n" for line in diff.splitlines(keepends=True)]
    old, new = ("".join(line[1:] for line in lines if line[0] != mark) for mark in "+-")
    text = path.read_text()
    if text.count(old) != 1:
        sys.exit(
            f"{path} should have these lines once, but has them {text.count(old)} times\n{old}"
        )
    path.write_text(text.replace(old, new))


def run(page):
    blocks = [block for block in FENCE.findall(page.read_text()) if block[0] not in SHOWN]
    names, printed = {}, ""
    for kind, text in blocks:
        match kind.replace("=", " ").split():
            case ["sh"]:
                shell = ["bash", "-exo", "pipefail", "-c", PRELUDE + text]
                printed = subprocess.check_output(shell, text=True)
            case ["python"]:
                with contextlib.redirect_stdout(io.StringIO()) as output:
                    exec(text, names)
                printed = output.getvalue()
            case ["mlir"]:
                subprocess.run(["pane-opt", "-o", "/dev/null"], input=text, text=True, check=True)
            case ["output"]:
                if not printed.endswith(text):
                    sys.exit(f"the guide shows\n{text}but the example printed\n{printed}")
            case [_, "excerpt"]:
                check_excerpt(text, printed, "what the example printed")
            case [_, "from", path]:
                check_excerpt(text, (SOURCE / path).read_text(), path)
            case ["diff", "file", path]:
                edit(Path(path), text)
            case [_, "file", path]:
                Path(path).parent.mkdir(parents=True, exist_ok=True)
                Path(path).write_text(text)
            case _:
                sys.exit(f"nothing checks a block of `{kind}`; {__file__} lists the kinds")
    if not blocks:
        sys.exit("the guide has no example")


if __name__ == "__main__":
    run(Path(sys.argv[1]))
