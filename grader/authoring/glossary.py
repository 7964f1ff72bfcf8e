"""One index of terms and symbols, gathered from the tables under each chapter's `## Glossary`."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

GLOSSARY = re.compile(r"(?ms)^## Glossary\s*$(.*?)(?=^## |\Z)")
TABLE = re.compile(r"(?m)(?:^\|.*\n?)+")
SECTION_LINK = re.compile(r"\[((?:[^][]|\[[^]]*\])+)\]\(#((\d+)\.[^)\s]*)\)")


def index_markdown(texts: Mapping[str, str]) -> str:
    """`texts` has each chapter's Markdown, by its name. Symbols stand in a table headed Symbol."""
    terms, symbols = [], []
    for chapter, text in texts.items():
        rows = []
        for is_symbol, entry, meaning, place in _entries(chapter, text):
            if is_symbol:
                rows.append(f"| {entry} | {meaning} | {place} |")
            else:
                terms.append((re.sub(r"[^a-z ]", "", entry.casefold()), f"| {entry} | {meaning} | {place} |"))
        if rows:
            title = next(iter(re.findall(r"(?m)^# (.+)", text)), chapter)
            symbols += [f"\n### {title}\n", "| Symbol | Meaning | Section |\n|---|---|---|", *rows]
    letters, tables = [], []
    for letter, group in groupby(sorted(terms), key=lambda term: term[0].strip()[:1].upper()):
        letters.append(f"[{letter}](#{letter})")
        tables += [
            f"\n### {letter}\n",
            "| Term | Meaning | Section |\n|---|---|---|",
            *(row for _, row in group),
        ]
    return "\n".join(["## Terms\n", " · ".join(letters), *tables, "\n## Symbols", *symbols])


def _entries(chapter: str, text: str) -> Iterator[tuple[bool, str, str, str]]:
    """Whether each is a symbol, the entry, its meaning, and links to its sections or else to the glossary."""
    label = int(chapter[:2])
    for table in TABLE.findall("".join(GLOSSARY.findall(text))):
        head, _, *rows = (re.split(r"(?<!\\)\|", line.strip())[1:-1] for line in table.splitlines())
        for row in rows:
            links = dict.fromkeys(
                f"[{label}.{number}]({chapter}.ipynb#{anchor})"
                for _, anchor, number in SECTION_LINK.findall("|".join(row))
            )
            entry, meaning = (SECTION_LINK.sub(r"\1", cell).strip() for cell in (row[0], row[-1]))
            place = ", ".join(links) or f"[{label}]({chapter}.ipynb#Glossary)"
            yield head[0].strip() == "Symbol", entry, meaning, place
