"""What the site's search looks through: the text under each heading."""

import json
from typing import TypedDict

from bs4 import Tag

NOT_READ = ["math", "figure", "details", "fieldset"]


class Passage(TypedDict):
    address: str
    chapter: str
    heading: str
    text: str


def passages(main: Tag, file: str, chapter: str) -> list[Passage]:
    found: list[Passage] = []
    for block in main.find_all(recursive=False):
        if block.name in ("h1", "h2", "h3"):
            address = f"{file}#{block.get('id', '')}"
            found.append(Passage(address=address, chapter=chapter, heading=block.text, text=""))
        elif found and block.name not in NOT_READ:
            words = (text for text in block.find_all(string=True) if not text.find_parent(NOT_READ))
            found[-1]["text"] += " ".join("".join(words).split()) + " "
    return found


def search_index(every_passage: list[Passage]) -> str:
    """A script, since a page that is opened from a file may not fetch JSON."""
    return f"window.PASSAGES = {json.dumps(every_passage, ensure_ascii=False)};\n"
