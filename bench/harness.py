"""What the benchmarks share: the expected answers, and running a program for its time and memory."""

from __future__ import annotations

import argparse
import csv
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Lets pan's malloc use transparent huge pages (glibc 2.35 and later; ignored elsewhere).
PAN_ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432"}


class Mismatch(Exception):
    """A checker's answer is not the expected one."""


class CannotRun(Exception):
    """A program is missing or broke down."""


@dataclass(frozen=True)
class Case:
    """A row of expected.tsv."""

    model: str
    size: str
    defines: list[str]
    states: int | None
    verdict: str
    violated: list[str]

    @property
    def twin(self) -> Path:
        return HERE / "promela" / f"{self.model}.pml"

    def expect(self, what: str, got: object, wanted: object) -> None:
        if got != wanted:
            name = " ".join([self.model, *self.defines])
            raise Mismatch(f"{name}: {what} is {got}, expected {wanted}")


@dataclass(frozen=True)
class Finished:
    """A process that has ended."""

    status: int
    stdout: str
    stderr: str
    seconds: float
    peak_mb: float


def read_cases() -> list[Case]:
    def words(field: str) -> list[str]:
        return [] if field == "-" else field.split()

    with open(HERE / "expected.tsv", newline="", encoding="utf-8") as file:
        return [
            Case(
                model=row["model"],
                size=row["size"],
                defines=words(row["defines"]),
                states=None if row["states"] == "-" else int(row["states"]),
                verdict=row["verdict"],
                violated=sorted(words(row["violated"])),
            )
            for row in csv.DictReader(file, delimiter="\t")
        ]


def execute(
    command: Sequence[str], folder: Path, environment: dict[str, str] | None = None
) -> Finished:
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
            )
        except OSError as error:
            raise CannotRun(f"{command[0]}: {error.strerror}") from error
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        stdout, stderr = (file.read().decode(errors="replace") for file in (out, err))
    per_mb = 2**20 if sys.platform == "darwin" else 2**10
    return Finished(child.returncode, stdout, stderr, seconds, usage.ru_maxrss / per_mb)


def breakdown(name: str, run: Finished) -> CannotRun:
    output = (run.stdout + run.stderr)[-2000:].rstrip()
    return CannotRun(f"{name} gave no usable result (exit status {run.status})\n{output}")


def find(pattern: str, run: Finished) -> str:
    match = re.search(pattern, run.stdout)
    if not match:
        raise breakdown("pan", run)
    return match[1]


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("must be a whole number, at least 1")
    return int(text)
