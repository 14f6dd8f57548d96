"""Takes --chip=CHIP PROGRAM MNEMONIC, and prints the block of Arm code that has it most often."""

import re
import subprocess
import sys

*arguments, mnemonic = sys.argv[1:]
assembly = subprocess.check_output(["pane-compile", "--emit=asm", *arguments], text=True)
blocks = re.split(r".*\.LBB.*", re.sub(r"[ \t]+", " ", assembly))
print(max(blocks, key=lambda block: block.count(f" {mnemonic}")))
