"""Prints, as one script, the commands in the `sh` blocks of the README and the manual.

Those that build the project or need another installation are left out; the Makefile's targets cover them.
"""

import re
import sys
from pathlib import Path

ELSEWHERE = re.compile(r"(\w+=\S+ )*(make|cargo|mpirun|pip|python|tar|\S+/python)\b")

root = Path(sys.argv[1])
print("set -eux -o pipefail")
for page in [root / "README.md", *sorted((root / "docs").glob("*.md"))]:
    for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
        commands = [line for line in block.replace("\\\n", "").splitlines() if not ELSEWHERE.match(line)]
        print("(", ":", *commands, ")", sep="\n")
