"""A string where a list of strings belongs."""

import pytest

from eveiac import ConsoleRunStep, ExecMachineRequest, RunConsoleRequest


@pytest.mark.parametrize(
    ("text", "lines"),
    [("whoami", ["whoami"]), ("a\r\n\r\n b\r\n", ["a", "", " b"]), ("a\x0cb", ["a\x0cb"]), ("", [])],
)
def test_send_lines_is_split_into_lines(text, lines):
    assert list(ConsoleRunStep(send_lines=text).send_lines) == lines
    assert list(RunConsoleRequest(steps=[{"send_lines": text}]).steps[0].send_lines) == lines


def test_any_other_string_is_one_item():
    assert list(ExecMachineRequest(args="a\nb").args) == ["a\nb"]


def test_a_list_stays_as_it_is():
    assert list(ConsoleRunStep(send_lines=["a", "b"]).send_lines) == ["a", "b"]
