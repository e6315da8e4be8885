"""A forked child can call the agent, and leaves its parent's calls and sessions alone."""

import os
import sys

import forking
import pytest

PROGRAMS = [
    "idle_parent",
    "stream_just_ended",
    "call_in_parent",
    "stream_in_parent yes",
    "stream_in_parent no",
    "terminal_in_parent",
    "asyncio_parent",
    "waiting_threads 10",
    "busy_threads 20",
    "subprocesses",
]


@pytest.mark.parametrize(
    ("program", "fork_support"),
    [*((program, None) for program in PROGRAMS), ("call_in_parent", "1"), ("fork_support_off", "0")],
)
def test_a_program_that_forks_ends_well_and_prints_nothing(make_lab, run, program, fork_support):
    shells = {name: {"console": f"command:env PS1={name}:~$\\  sh"} for name in ("box", "waits")}
    os.mkfifo(make_lab(r1={}, r2={}, **shells) / "gate")
    env = {"GRPC_ENABLE_FORK_SUPPORT": fork_support} if fork_support else {}
    # Since 3.12, Python warns of any fork in a process that has threads.
    done = run(sys.executable, "-Wignore::DeprecationWarning", forking.__file__, *program.split(), env=env)
    assert (done.returncode, done.stdout) == (0, "")
