"""The seccomp filter that closes what Landlock leaves open: sockets, other processes and kernel services."""

import errno
import struct
from collections.abc import Iterator
from typing import NamedTuple

MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # AUDIT_ARCH_*

# Each call's number on those machines, in that order.
NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217),
    "bind": (49, 200),
    "bpf": (321, 280),
    "chmod": (90, None),
    "clone": (56, 220),
    "clone3": (435, 435),
    "connect": (42, 203),
    "fanotify_init": (300, 262),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fremovexattr": (199, 16),
    "fsetxattr": (190, 7),
    "inotify_add_watch": (254, 27),
    "io_uring_setup": (425, 425),
    "ioprio_set": (251, 30),
    "keyctl": (250, 219),
    "lremovexattr": (198, 15),
    "lsetxattr": (189, 6),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "msgctl": (71, 187),
    "msgget": (68, 186),
    "msgrcv": (70, 188),
    "msgsnd": (69, 189),
    "open": (2, None),
    "openat": (257, 56),
    "openat2": (437, 437),
    "perf_event_open": (298, 241),
    "prlimit64": (302, 261),
    "ptrace": (101, 117),
    "removexattr": (197, 14),
    "request_key": (249, 218),
    "semctl": (66, 191),
    "semget": (64, 190),
    "semop": (65, 193),
    "semtimedop": (220, 192),
    "setns": (308, 268),
    "setxattr": (188, 5),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "shmget": (29, 194),
    "socket": (41, 198),
    "socketpair": (53, 199),
    "syslog": (103, 116),
    "truncate": (76, 45),
    "unshare": (272, 97),
    "userfaultfd": (323, 282),
}
FIRST_UNKNOWN = 452
"""Calls from here on (Linux 6.6 and later, and x32) answer as an older kernel would."""

REFUSED = {
    errno.EPERM: (
        *("socket", "bind", "connect", "io_uring_setup"),
        *("ptrace", "ioprio_set", "unshare", "setns", "inotify_add_watch", "fanotify_init"),
        *("add_key", "keyctl", "request_key", "bpf", "perf_event_open", "syslog", "userfaultfd"),
        *("mq_open", "mq_unlink", "msgctl", "msgget", "msgrcv", "msgsnd"),
        *("semctl", "semget", "semop", "semtimedop", "shmat", "shmctl", "shmget"),
    ),
    # Programs that copy files take this answer for a file system without such attributes.
    errno.EOPNOTSUPP: ("setxattr", "lsetxattr", "fsetxattr", "removexattr", "lremovexattr", "fremovexattr"),
    # A filter cannot see these calls' flags. On this answer, C libraries use the older call.
    errno.ENOSYS: ("clone3", "openat2"),
}


class Condition(NamedTuple):
    """Refuse `call` if `argument & mask == value`, or with `unless`, if not."""

    call: str
    argument: int
    mask: int
    value: int
    unless: bool = False


EVERY_BIT, SET_USER_ID, NEW_USER_NAMESPACE = 0xFFFFFFFF, 0o4000, 0x10000000
AF_UNIX, SOCK_STREAM, O_ACCMODE, O_TRUNC = 1, 1, 0o3, 0o1000
CONDITIONS = (
    # asyncio needs a pair of streams. One of a pair of datagram sockets could send to any address.
    Condition("socketpair", 0, EVERY_BIT, AF_UNIX, unless=True),
    Condition("socketpair", 1, 0b1011, SOCK_STREAM, unless=True),  # or SOCK_SEQPACKET, 5
    Condition("prlimit64", 0, EVERY_BIT, 0, unless=True),
    Condition("clone", 0, NEW_USER_NAMESPACE, NEW_USER_NAMESPACE),
    Condition("chmod", 1, SET_USER_ID, SET_USER_ID),
    Condition("fchmod", 1, SET_USER_ID, SET_USER_ID),
    Condition("fchmodat", 2, SET_USER_ID, SET_USER_ID),
)
# The ways to empty a file without opening it for writing.
TRUNCATIONS = (
    Condition("truncate", 0, 0, 0),
    *(
        Condition(call, argument, O_TRUNC | O_ACCMODE, O_TRUNC | mode)
        for call, argument in (("open", 1), ("openat", 2))
        for mode in (0, O_ACCMODE)
    ),
)

LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
ALLOW, FAIL_WITH = 0x7FFF0000, 0x00050000
NUMBER_OFFSET, MACHINE_OFFSET, ARGUMENTS_OFFSET = 0, 4, 16


def instruction(code: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("HBBI", code, skip_if_true, skip_if_false, operand)


def instructions(machine: str, conditions: tuple[Condition, ...]) -> Iterator[bytes]:
    numbers = {call: both[list(MACHINES).index(machine)] for call, both in NUMBERS.items()}
    yield instruction(LOAD, MACHINE_OFFSET)
    yield instruction(IF_EQUAL, MACHINES[machine], skip_if_true=1)
    yield instruction(RETURN, FAIL_WITH | errno.ENOSYS)
    yield instruction(LOAD, NUMBER_OFFSET)
    yield instruction(IF_AT_LEAST, FIRST_UNKNOWN, skip_if_false=1)
    yield instruction(RETURN, FAIL_WITH | errno.ENOSYS)
    for answer, calls in REFUSED.items():
        for call in calls:
            if (number := numbers[call]) is not None:
                yield instruction(IF_EQUAL, number, skip_if_false=1)
                yield instruction(RETURN, FAIL_WITH | answer)
    for call, argument, mask, value, unless in conditions:
        if (number := numbers[call]) is not None:
            yield instruction(LOAD, NUMBER_OFFSET)
            yield instruction(IF_EQUAL, number, skip_if_false=4)
            yield instruction(LOAD, ARGUMENTS_OFFSET + 8 * argument)
            yield instruction(AND, mask)
            yield instruction(IF_EQUAL, value, skip_if_true=unless, skip_if_false=not unless)
            yield instruction(RETURN, FAIL_WITH | errno.EPERM)
    yield instruction(RETURN, ALLOW)


def program(machine: str, *, refuse_truncation: bool) -> bytes:
    """The filter as classic BPF."""
    return b"".join(instructions(machine, CONDITIONS + TRUNCATIONS if refuse_truncation else CONDITIONS))
