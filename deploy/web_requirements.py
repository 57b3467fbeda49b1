"""Print what the web server and the light worker need: everything but the libraries of neural models."""

import re
import tomllib
from pathlib import Path

LEFT_OUT = ("torch", "transformers")

if __name__ == "__main__":
    project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
    for requirement in project["dependencies"]:
        if re.split(r"[^\w-]", requirement)[0] not in LEFT_OUT:
            print(requirement)
