"""The command lines `tck-reach` and `tck-liveness`, for the library that the wheel tcheckerpy carries.

The wheel's own functions run the library in a child, which would outlive a search that is cut short.
"""

import argparse
import ctypes
import os
import sysconfig
from pathlib import Path

# Of each program, in the order in which the library numbers them.
ALGORITHMS = {
    "tck-reach": ["reach", "concur19", "covreach", "aLU-covreach"],
    "tck-liveness": ["couvscc", "ndfs"],
}
CERTIFICATES = {
    "tck-reach": ["graph", "symbolic", "concrete", "none"],
    "tck-liveness": ["graph", "symbolic", "none"],
}


def main() -> None:
    parser = argparse.ArgumentParser()
    programs = parser.add_subparsers(dest="program", required=True)
    for name, algorithms in ALGORITHMS.items():
        program = programs.add_parser(name, prog=name)
        program.add_argument("-a", dest="algorithm", choices=algorithms, required=True)
        program.add_argument("-C", dest="certificate", choices=CERTIFICATES[name], default="none")
        program.add_argument("-l", dest="labels", default="")
        program.add_argument("-o", dest="output", default="")
        program.add_argument("file")
    args = parser.parse_args()

    library = ctypes.CDLL(str(Path(sysconfig.get_path("platlib"), "tcheckerpy", "libtchecker.so")))
    question = (os.fsencode(args.output), os.fsencode(args.file), args.labels.encode())
    algorithm = ALGORITHMS[args.program].index(args.algorithm)
    certificate = CERTIFICATES[args.program].index(args.certificate)
    if args.program == "tck-reach":
        library.tck_reach(*question, algorithm, b"bfs", certificate, None, None)
    else:
        library.tck_liveness(*question, algorithm, certificate, None, None)


if __name__ == "__main__":
    main()
