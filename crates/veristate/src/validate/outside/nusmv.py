"""Runs a script of NuSMV's commands on the copy of NuSMV inside pynusmv."""

import sys
from importlib import import_module

import_module("pynusmv.init").init_nusmv()
run = import_module("pynusmv_lower_interface.nusmv.cmd.cmd").Cmd_SecureCommandExecute
print("*** This is NuSMV in pynusmv (Python)", flush=True)
with open(sys.argv[1]) as script:
    for line in ["unset parser_is_lax", *script.read().splitlines()]:
        if line == "quit" or run(line):
            break
