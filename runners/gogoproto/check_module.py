"""Fails unless a generated file imports that module. Usage: check_module.py MODULE FILE"""

import re
import sys
from pathlib import Path

module, file = sys.argv[1:]
code = Path(file).read_text(encoding="utf-8", errors="replace")
if f'"{module}/proto"' not in code:
    sys.exit("the code imports " + re.findall(r'"(github\.com/\S+)/proto"', code)[0])
