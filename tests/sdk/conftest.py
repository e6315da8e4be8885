"""Runs every test against each SDK named with --driver. The sdk-* suites build the drivers."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path

import pytest

from driver import Driver
from stand_in import StandIn
from user import User


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--driver", action="append", default=[], metavar="NAME=COMMAND")


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "driver" in metafunc.fixturenames:
        drivers = [option.split("=", 1) for option in metafunc.config.getoption("driver")]
        if not drivers:
            raise pytest.UsageError("no SDK to test; use tests/run sdk-python, sdk-ts or sdk-go")
        metafunc.parametrize("driver", drivers, ids=[name for name, _ in drivers], indirect=True, scope="session")


@pytest.fixture(scope="session")
def driver(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Driver]:
    name, command = request.param
    driver = Driver(name, shlex.split(command), tmp_path_factory.mktemp(name))
    yield driver
    driver.stop()


@pytest.fixture
def user() -> Iterator[User]:
    user = User()
    yield user
    user.leave()


@pytest.fixture(scope="session")
def shared_user() -> Iterator[User]:
    user = User()
    yield user
    user.leave()


@pytest.fixture
def stand_in() -> Iterator[StandIn]:
    stand_in = StandIn()
    yield stand_in
    stand_in.stop()


@pytest.fixture
def lab(tmp_path: Path) -> Path:
    router = {"console": "sim:router", "enable_password": "example-placeholder"}
    (tmp_path / "lab").mkdir()
    (tmp_path / "lab/topology.yml").write_text(json.dumps({"nodes": {"n_1": router, "n_2": router}}))
    return tmp_path / "lab"
