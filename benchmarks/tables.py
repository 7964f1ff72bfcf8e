"""Prints Markdown tables, a row at a time."""


def heading(*titles: str) -> None:
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def row(title: str, *numbers: float) -> None:
    print(f"| {title} | {' | '.join(map(rounded, numbers))} |", flush=True)


def rounded(number: float) -> str:
    """To about three figures, which is more than a shared machine can measure."""
    decimals = 0 if isinstance(number, int) or number >= 100 else 1 if number >= 10 else 2
    return f"{number:,.{decimals}f}"
