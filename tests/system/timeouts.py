"""A guest's program that never ends, on a machine of unknown speed."""

import pytest
from eveiac import ConsoleError


def output_at_timeout(machine, program, arguments):
    """The timeout grows until it is enough for the program to start and print."""
    for seconds in (2, 8, 32):
        with pytest.raises(ConsoleError, match="command_timeout") as late:
            machine.exec_timeout(program, arguments, seconds)
        if late.value.output:
            break
    return late.value.output
