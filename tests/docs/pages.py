"""The manual's pages and their examples. As a program, it writes each example into a folder."""

import re
import sys
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
SUFFIXES = {"c": "c", "cpp": "cpp", "python": "py"}


def examples():
    """By names such as interface_2.c: the page's second example in C."""
    found = {}
    for page in PAGES:
        for language, suffix in SUFFIXES.items():
            blocks = re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)
            for number, block in enumerate(blocks, 1):
                found[f"{page.stem.lower()}_{number}.{suffix}"] = block
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    for name, text in examples().items():
        (folder / name).write_text(text)
    (folder / "written").touch()
