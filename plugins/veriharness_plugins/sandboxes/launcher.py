"""Run a program, optionally confined, and end all that it started when it ends or SIGTERM arrives.

    python -I -S launcher.py RULESET_FD SECCOMP_HEX PROGRAM [ARGUMENT...]

A RULESET_FD of -1 confines nothing. This file starts once for each command, so it imports little.
"""

import ctypes
import os
import signal
import struct
import sys

PR_SET_PDEATHSIG, PR_SET_SECCOMP, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 22, 36, 38
SECCOMP_MODE_FILTER = 2
LANDLOCK_RESTRICT_SELF = 446
CAPABILITY_VERSION_3 = 0x20080522

# Indices into /proc/PID/stat, counted from the field after the program's name.
PARENT, GROUP, THREADS, RESIDENT_PAGES = 1, 2, 17, 21
ProcessTable = dict[int, dict[int, list[bytes]]]


def call_libc(function: str, *arguments: int | bytes) -> int:
    """Call a C function that returns -1 on failure."""
    words = [ctypes.c_long(value) if isinstance(value, int) else value for value in arguments]
    result: int = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result == -1:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def process_table() -> ProcessTable:
    """Each process's stat fields, by parent and then by id. Empty where there is no /proc."""
    table: ProcessTable = {}
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as file:
                fields = file.read(1024).rpartition(b")")[2].split()
        except OSError:
            continue
        if fields:
            table.setdefault(int(fields[PARENT]), {})[int(name)] = fields
    return table


def descendants(ancestor: int, table: ProcessTable) -> dict[int, list[bytes]]:
    """The stat fields of every process below `ancestor`, by id."""
    found: dict[int, list[bytes]] = {}
    parents = [ancestor]
    while parents:
        children = table.get(parents.pop(), {})
        parents += children.keys() - found.keys()
        found |= children
    return found


def confine(ruleset: int, seccomp: bytes) -> None:
    call_libc("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call_libc("capset", struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
    call_libc("syscall", LANDLOCK_RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    instructions = ctypes.create_string_buffer(seccomp)
    program = struct.pack("HP", len(seccomp) // 8, ctypes.addressof(instructions))
    call_libc("prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER, program, 0, 0)


def become(program: list[str], ruleset: int, seccomp: bytes) -> None:
    os.setsid()
    if ruleset >= 0:
        confine(ruleset, seccomp)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    os.execv(program[0], program)


def wait_for(child: int) -> int:
    """The child's exit code, as a shell gives it. Orphans are reaped meanwhile."""
    while signal.sigwait({signal.SIGCHLD, signal.SIGTERM}) == signal.SIGCHLD:
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == child:
                code = os.waitstatus_to_exitcode(ended[1])
                return code if code >= 0 else 128 - code
    return 128 + signal.SIGTERM


def end_descendants(child: int) -> None:
    # Whole groups are killed at once, which processes that fork cannot outrun.
    targets = {-child}
    while True:
        for target in targets:
            try:  # noqa: SIM105 - contextlib is slow to import
                os.kill(target, signal.SIGKILL)
            except OSError:
                pass
        try:
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
        except ChildProcessError:
            return
        left = descendants(os.getpid(), process_table())
        targets = {*left, *(-int(fields[GROUP]) for fields in left.values())} - {0, -1, -os.getpgrp()}


def main(ruleset: str, seccomp: str, *program: str) -> int:
    signal.signal(signal.SIGCHLD, lambda *_: None)  # macOS discards a blocked signal that has no handler
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD, signal.SIGTERM})
    if sys.platform == "linux":
        call_libc("prctl", PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        call_libc("prctl", PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    child = os.fork()
    if child == 0:
        become(list(program), int(ruleset), bytes.fromhex(seccomp))
    code = wait_for(child)
    end_descendants(child)
    return code


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))
