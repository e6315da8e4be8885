import pytest
from harness import Agent, Consoles, Devices


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    with Agent(tmp_path_factory.mktemp("agent")) as running:
        yield running


@pytest.fixture(scope="module")
def consoles():
    with Consoles() as started:
        yield started


@pytest.fixture
def devices():
    with Devices() as started:
        yield started
