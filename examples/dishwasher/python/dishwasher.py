"""The controller of a dishwasher."""

DRYING_MS = 20 * 60 * 1000


class Dishwasher:
    def __init__(self) -> None:
        self.state = "Idle"
        self.rinses = 0
        self.tap_is_on = False
        self._interrupted = "Washing"
        self._dried_ms = 0

    def start(self) -> None:
        if self.state == "Idle" and self.tap_is_on:
            self.state = "Washing"

    def drained(self) -> None:
        if self.state == "Washing":
            self.state, self.rinses = "Rinsing", 1
        elif self.state == "Rinsing" and self.rinses < 2:
            self.rinses += 1
        elif self.state == "Rinsing":
            self.state, self.rinses, self._dried_ms = "Drying", 0, 0

    def open(self) -> None:
        if self.state not in ("Idle", "Paused"):
            self._interrupted = self.state
            self.state = "Paused"

    def close(self) -> None:
        if self.state == "Paused":
            self.state, self._dried_ms = self._interrupted, 0

    def tick(self, ms: int) -> None:
        self._dried_ms += ms
        if self.state == "Drying" and self._dried_ms >= DRYING_MS:
            self.state = "Idle"
