"""Builds build/lib/libPane.so from an edited copy of the sources, with a real build's commands.

Objects of that build stand in for the files that no edit reaches.
"""

import filecmp
import re
import subprocess
import sys
from pathlib import Path

source, build = map(Path, sys.argv[1:])
copy = Path.cwd()
listing = subprocess.check_output(["ninja", "-C", build, "-t", "commands", "lib/libPane.so"])
*commands, link = listing.decode().splitlines()


def is_edited(file):
    return not (source / file).exists() or not filecmp.cmp(file, source / file, shallow=False)


def run(command, output):
    output.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(command, shell=True, cwd=build, check=True)


# What a file would mention, if it holds code that TableGen wrote from an edited table.
signs = []
for table in filter(is_edited, Path("include").rglob("*.td")):
    signs.append(f"{table.stem}.cpp.inc")
    for command in (command for command in commands if f" {table} " in command):
        signs += [f"register{group}Passes" for group in re.findall(r" -name (\w+)", command)]
        command = command.replace(f"cd {source} ", f"cd {copy} ")
        command = command.replace(f"-o {build}/", f"-o {copy}/build/")
        run(command, Path(command.split()[-1]))

compiling = {command.split()[-1]: command for command in commands if " -MD " in command}
flags = compiling[f"{source}/lib/Target/Registration.cpp"].partition(" -MD ")[0]
for listed in Path("lib").rglob("CMakeLists.txt"):
    for file in (listed.parent / name for name in re.findall(r"\S+\.cpp", listed.read_text())):
        if not is_edited(file) and not any(sign in file.read_text() for sign in signs):
            continue
        output = copy / "build" / f"{file}.o"
        if not output.exists() or output.stat().st_mtime < file.stat().st_mtime:
            run(f"{flags} -iquote {copy}/build/include -o {output} -c {copy / file}", output)
        if original := compiling.get(f"{source}/{file}"):
            link = link.replace(original.split()[-3], "")
        link = link.replace(" -o ", f" {output} -o ")

library = copy / "build/lib/libPane.so"
link = re.sub(r"(-Xlinker )?\S*--dependency-file\S*", "", link)
run(re.sub(r" -o \S+", f" -o {library}", link), library)
