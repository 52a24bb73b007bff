"""`add` or `remove` the command's folder in the user's PATH. NSIS would cut a long one short."""

import sys
import winreg
from pathlib import Path

folder = str(Path(__file__).parent / "bin")
with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
    try:
        path, kind = winreg.QueryValueEx(key, "Path")
    except FileNotFoundError:
        path, kind = "", winreg.REG_EXPAND_SZ
    entries = [entry for entry in path.split(";") if entry and entry.lower() != folder.lower()]
    if sys.argv[1] == "add":
        entries.append(folder)
    winreg.SetValueEx(key, "Path", 0, kind, ";".join(entries))
