"""What the site's search looks through: the text under each heading."""

import json
from collections.abc import Mapping

from bs4 import Tag

NOT_READ = ["math", "figure", "details", "fieldset"]


def search_index(pages: Mapping[str, Tag]) -> str:
    """A script, since a page that is opened from a file may not fetch JSON."""
    passages: list[dict[str, str]] = []
    for file, main in pages.items():
        chapter = main.h1.text if main.h1 else file
        for block in main.find_all(recursive=False):
            if block.name in ("h1", "h2", "h3"):
                address = f"{file}#{block.get('id', '')}"
                passages.append({"address": address, "chapter": chapter, "heading": block.text, "text": ""})
            elif passages and block.name not in NOT_READ:
                words = (text for text in block.find_all(string=True) if not text.find_parent(NOT_READ))
                passages[-1]["text"] += " ".join("".join(words).split()) + " "
    return f"window.PASSAGES = {json.dumps(passages, ensure_ascii=False)};\n"
