#!/usr/bin/env python3
"""Prints how many markings of a PNML file are states of its model, as SNAKES reads and fires it.

SNAKES's own state graph tries every transition in every marking, and is too slow. This search asks
it only about those whose input places are all marked.
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import snakes.pnml  # type: ignore[import-untyped]
from snakes.nets import Substitution, dot  # type: ignore[import-untyped]

Marking = frozenset[tuple[str, int]]


def extra_places(text: str) -> set[str]:
    """The ids of the places that are marked before the start, or after a violation."""
    return {
        place.attrib["id"]
        for place in ElementTree.fromstring(text).iterfind(".//{*}place")
        if place.findtext("{*}name/{*}text", "").startswith(("(start)", "(violation"))
    }


def successor(transition: Any, tokens: dict[str, int]) -> Marking | None:
    """Sets the places of the transition as the marking has them, and fires it if it is enabled."""
    places = [place for place, _ in transition.input() + transition.output()]
    for place in places:
        place.reset([dot] * tokens.get(place.name, 0))
    if not transition.enabled(Substitution()):
        return None
    transition.fire(Substitution())
    after = tokens | {place.name: len(place.tokens) for place in places}
    return frozenset(pair for pair in after.items() if pair[1] > 0)


def markings(net: Any) -> set[Marking]:
    waiting = defaultdict(list)
    for transition in net.transition():
        inputs = {place.name for place, _ in transition.input()}
        rarest = min(inputs, key=lambda name: len(net.place(name).post), default=None)
        waiting[rarest].append((inputs, transition))
    first = frozenset((place.name, len(place.tokens)) for place in net.place() if place.tokens)
    found, pending = {first}, [first]
    while pending:
        tokens = dict(pending.pop())
        for name in [*tokens, None]:
            for inputs, transition in waiting[name]:
                after = successor(transition, tokens) if inputs <= tokens.keys() else None
                if after is not None and after not in found:
                    found.add(after)
                    pending.append(after)
    return found


def main() -> None:
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    extra = extra_places(text)
    found = markings(snakes.pnml.loads(text))
    print(sum(extra.isdisjoint(dict(marking)) for marking in found))


if __name__ == "__main__":
    main()
