"""Tests that `veristate tests` made from a model. Make them again when the model changes.

They drive the class `Adapter` of your module `adapter`:

    start()                            start afresh
    send(target, signal, arguments)    deliver a signal, and return once the system is at rest
    active() -> list[str]              the active leaf states, each by any tail of its path

and, where you have them:

    variables() -> dict                values to compare, by any tail of their names
    wait(length)                       let time pass
    assume(condition, value) -> bool   make a guard in prose go this way; False if you cannot
"""

from typing import Any, NamedTuple

import pytest
from adapter import Adapter


class Outcome(NamedTuple):
    active: list[str]
    variables: dict[str, object]
    assumed_away: bool


def outcome(active: list[str], variables: dict[str, object]) -> Outcome:
    return Outcome(active, variables, assumed_away=False)


def unless_assumed(active: list[str], variables: dict[str, object]) -> Outcome:
    """An outcome that is allowed only if the adapter could not do what `assume` asked."""
    return Outcome(active, variables, assumed_away=True)


def names(path: str, tail: str) -> bool:
    return path == tail or path.endswith("." + tail)


def fits(allowed: Outcome, active: list[str], variables: dict[str, object]) -> bool:
    return (
        len(active) == len(allowed.active)
        and all(any(names(path, tail) for path in allowed.active) for tail in active)
        and all(any(names(path, tail) for tail in active) for path in allowed.active)
        and all(
            any(names(path, tail) and value == wanted for path, wanted in allowed.variables.items())
            for tail, value in variables.items()
        )
    )


class Run:
    def __init__(self) -> None:
        self.adapter: Any = Adapter()
        self.done: list[str] = []
        # Whether the adapter has done all that `assume` asked for this step.
        self.assumed = True
        # Whether the adapter has shown, at each step so far, which of its outcomes came about.
        self.is_certain = True

    def assume(self, condition: str, value: bool) -> None:
        arranged = hasattr(self.adapter, "assume") and self.adapter.assume(condition, value)
        self.assumed &= arranged is not False

    def start(self) -> None:
        self.done.append("start")
        self.adapter.start()

    def send(self, target: str, signal: str, arguments: list[object]) -> None:
        self.done.append(signal)
        self.adapter.send(target, signal, arguments)

    def wait(self, length: int) -> None:
        self.done.append(f"wait {length}")
        self.adapter.wait(length)

    def expect(self, outcomes: list[Outcome]) -> None:
        __tracebackhide__ = True
        active = list(self.adapter.active())
        variables = dict(self.adapter.variables()) if hasattr(self.adapter, "variables") else {}
        allowed = [it for it in outcomes if not (it.assumed_away and self.assumed)]
        fitting = [it for it in allowed if fits(it, active, variables)]
        self.assumed = True
        if fitting and fitting[0] is allowed[0]:
            self.is_certain &= len(fitting) == 1
            return
        message = (
            f"after {', '.join(self.done)}: expected {allowed[0].active} {allowed[0].variables},"
            f" and found {active} {variables}"
        )
        if fitting:
            pytest.skip(f"inconclusive: {message}")
        if not self.is_certain:
            message += (
                "; an earlier step may have had another outcome that looks the same:"
                " have the adapter's `variables()` tell them apart"
            )
        pytest.fail(message)
