"""Lets the generated tests drive the dishwasher."""

from dishwasher import Dishwasher


class Adapter:
    def __init__(self) -> None:
        self.washer = Dishwasher()

    def start(self) -> None:
        self.washer = Dishwasher()

    def send(self, target: str, signal: str, arguments: list[object]) -> None:
        getattr(self.washer, signal)(*arguments)

    def active(self) -> list[str]:
        return [self.washer.state]

    def variables(self) -> dict[str, object]:
        return {"rinses": self.washer.rinses}

    def wait(self, length: int) -> None:
        self.washer.tick(length)

    def assume(self, condition: str, value: bool) -> bool:
        self.washer.tap_is_on = value
        return True
