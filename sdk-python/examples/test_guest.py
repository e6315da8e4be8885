"""A CI check of a guest. Run it with pytest; GUEST_LAB names a copy of examples/guest elsewhere."""

import asyncio
import getpass
import os
from pathlib import Path

import pytest

from eveiac import AsyncClient, Client, ConsoleError, RequestError, pack_lab

packed = pack_lab(os.environ.get("GUEST_LAB") or Path(__file__).parent / "../../examples/guest")


def test_programs_files_and_a_terminal(tmp_path: Path) -> None:
    with Client() as client:
        machine = client.machine(packed, "box").as_login(getpass.getuser())
        assert machine.exec("sh", ["-c", "exit 3"]).exit_code == 3
        with pytest.raises(ConsoleError, match="command_timeout"):
            machine.exec_timeout("sleep", ["600"], 0.1)
        assert machine.stats().mem_total > 0

        sent = machine.copy_to("topology.yml", f"{tmp_path}/in-guest")
        assert machine.copy_from(f"{tmp_path}/in-guest", tmp_path / "new/back") == sent
        assert "box" in (tmp_path / "new/back").read_text()
        with pytest.raises(RequestError, match="cannot read"):
            machine.copy_to("missing", f"{tmp_path}/in-guest")

        with machine.terminal() as terminal:
            terminal.resize(81, 26)
            terminal.send_line('printf "$(stty size)!"; sleep 600')
            assert terminal.expect("26 81", 60).endswith("26 81")
            assert terminal.read() == "!"


def test_the_same_with_asyncio(tmp_path: Path) -> None:
    async def check() -> None:
        async with AsyncClient() as client:
            machine = client.machine(packed, "box").as_login(getpass.getuser())
            assert (await machine.exec("echo", ["a"])).stdout == "a\n"
            assert (await machine.stats()).mem_total > 0

            (tmp_path / "large").write_bytes(os.urandom(8 << 20))
            sent = await machine.copy_to(tmp_path / "large", f"{tmp_path}/in-guest")
            assert await machine.copy_from(f"{tmp_path}/in-guest", tmp_path / "back") == sent
            with pytest.raises(RequestError, match="make its folder"):
                await machine.copy_to(tmp_path / "large", f"{tmp_path}/no/folder")

            async with machine.terminal() as terminal:
                await terminal.resize(81, 26)
                await terminal.send_line('printf "$(stty size)!"; sleep 600')
                await terminal.expect("26 81", 60)
                assert await terminal.read() == "!"

    asyncio.run(check())
