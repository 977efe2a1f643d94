"""Shares the cues out among the eight lanes of src/scan/input/sieve.c.

A lane passes every byte whose two halves each belong to some cue of the lane at that place, so cues
that differ let ordinary words through. This looks for the sharing that lets the fewest through.
"""

import string
from functools import cache

LANES = 8
BY_FREQUENCY = "etaoinsrlcdpumfghbvwykxjqz"


def frequency(character: str) -> int:
    """Roughly how often it stands in a log, in 100,000 bytes."""
    if character in string.ascii_letters:
        common = 7000 * 7 ** BY_FREQUENCY.index(character.lower())
        common //= 8 ** BY_FREQUENCY.index(character.lower())
        return int(common if character.islower() else common // 6)
    return 12_000 if character == " " else 2000 if character in "0123456789:._" else 200


def bytes_of(cue: str, place: int) -> set[int]:
    classes = {"?": string.printable, "^": string.ascii_uppercase, "#": string.digits}
    either_case = cue[place] + ("" if "^" in cue else cue[place].upper())
    return set(classes.get(cue[place], either_case).encode())


@cache
def passed(lane: frozenset[str]) -> int:
    share = 1
    for place in range(4):
        held = {byte for cue in lane for byte in bytes_of(cue, place)}
        lows, highs = {byte & 15 for byte in held}, {byte & 0xF0 for byte in held if byte >= 32}
        share *= sum(frequency(chr(high | low)) for high in highs for low in lows)
    return share


def with_lanes(cues: list[str]) -> list[str]:
    """Return each cue, followed by the digit of its lane."""
    lane_of = {cue: index % LANES for index, cue in enumerate(cues)}

    def cost(sharing: dict[str, int]) -> int:
        return sum(passed(frozenset(c for c in cues if sharing[c] == n)) for n in range(LANES))

    while True:
        moves = [{cue: lane} for cue in cues for lane in range(LANES)]
        swaps = [{a: lane_of[b], b: lane_of[a]} for a in cues for b in cues if a < b]
        best = min((lane_of | change for change in moves + swaps), key=cost)
        if cost(best) >= cost(lane_of):
            return [f"{cue}{lane_of[cue]}" for cue in cues]
        lane_of = best
