"""The measured cells as Markdown tables."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean

from movement.cells import COUNTS, LARGE, OPERATIONS, OURS, PEERS, SMALL, Cell

CONTESTANTS = (*OURS, *PEERS, "memcpy")
THREADS = OURS[:2]
COLUMNS = ((LARGE, OURS[0]), (LARGE, OURS[1]), (SMALL, OURS[0]))


def table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(texts) + " |" for texts in (heads, *rows)]
    return "\n".join([lines[0], "|---" + "|--:" * (len(heads) - 1) + "|", *lines[1:]])


def chosen(cells: Sequence[Cell], operation: str, count: int) -> list[Cell]:
    return [cell for cell in cells if (cell.operation, cell.count) == (operation, count)]


def ratios(cell: Cell) -> list[str]:
    return [f"{cell.speedup(ours):.2f}" for ours in THREADS]


def times(cells: Sequence[Cell], count: int) -> str:
    def time_of(cell: Cell, contestant: str) -> str:
        if not cell.has(contestant):
            return ""
        best = cell.best([contestant])
        return f"{best.seconds / count * 1e9:.3f}{'†' if best.allocates else ''}"

    return table(
        ["Nanoseconds an element", *CONTESTANTS, "Ratio, 1", "Ratio, 2"],
        (
            [cell.label, *(time_of(cell, name) for name in CONTESTANTS), *ratios(cell)]
            for cell in cells
            if cell.count == count
        ),
    )


def is_lost(cell: Cell, peers: Sequence[str]) -> bool:
    return min(round(cell.speedup(ours, peers), 2) for ours in THREADS) < 1


def means(cells: Sequence[Cell], peers: Sequence[str]) -> str:
    def mean(operation: str, count: int, ours: str) -> str:
        speedups = [cell.speedup(ours, peers) for cell in chosen(cells, operation, count)]
        return f"{geometric_mean(speedups):.2f}" if speedups else ""

    def row(operation: str) -> list[str]:
        lost = [is_lost(cell, peers) for cell in cells if cell.operation == operation]
        figures = (mean(operation, *column) for column in COLUMNS)
        return [operation, *figures, f"{sum(lost)} of {len(lost)}"]

    heads = [f"{COUNTS[count]} elements, {ours}" for count, ours in COLUMNS]
    return table(
        ["Times as fast as the best peer", *heads, "Cases where a peer wins"], map(row, OPERATIONS)
    )


def losses(cells: Sequence[Cell]) -> str:
    rows = [
        [cell.label, COUNTS[cell.count], cell.best(PEERS).contestant, *ratios(cell)]
        for cell in cells
        if is_lost(cell, PEERS)
    ]
    if not rows:
        return "No peer is faster in any cell."
    return table([f"{len(rows)} of {len(cells)} cells", "Elements", "Peer", *THREADS], rows)
