"""The handles against the real agent. Each test runs blocking, and again through asyncio."""

import asyncio
import inspect
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from relay import Relay

import eveiac
from eveiac import ConsoleError, ErrorCode, ParseError, RequestError

SHELL = {"console": "command:env PS1=box:~$\\  sh"}


class Awaited:
    """Lets a test call an asyncio handle as it would a blocking one."""

    def __init__(self, handle, loop):
        self._handle, self._loop = handle, loop

    def __getitem__(self, name):
        return self._wrap(self._handle[name])

    def __iter__(self):
        items = aiter(self._handle)
        try:
            while (item := self._wait(anext(items, None))) is not None:
                yield self._wrap(item)
        finally:
            self._wait(items.aclose())

    def __getattr__(self, name):
        value = getattr(self._handle, name)
        return (lambda *given, **named: self._wrap(value(*given, **named))) if callable(value) else self._wrap(value)

    def _wait(self, awaitable):
        async def wait():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result()

    def _wrap(self, value):
        if inspect.isawaitable(value):
            return self._wait(value)
        is_async = inspect.isasyncgen(value) or type(value).__name__.startswith("Async")
        return Awaited(value, self._loop) if is_async else value


@pytest.fixture(params=["blocking", "asyncio"])
def opened(request):
    """Calls `open_lab` or `connect`, and closes the handle after the test."""
    loop, handles = asyncio.new_event_loop(), []
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def opened(target, function="open_lab", agent=None, **named):
        if request.param == "blocking":
            handles.append(getattr(eveiac, function)(target, client=agent and eveiac.Client(agent), **named))
        else:
            handle = getattr(eveiac.aio, function)(target, client=agent and eveiac.AsyncClient(agent), **named)
            handles.append(Awaited(handle, loop))
        return handles[-1]

    yield opened
    for handle in handles:
        handle.close()
    loop.call_soon_threadsafe(loop.stop)


def sessions(folder):
    with eveiac.Client() as client:
        return client.list_console_sessions(eveiac.ListConsoleSessionsRequest(lab=eveiac.pack_lab(folder).lab)).sessions


def failure(call, *given, kind=ConsoleError, **named):
    with pytest.raises(kind) as caught:
        call(*given, **named)
    return caught.value


def test_commands_and_rejections(opened, make_lab):
    r1 = opened(make_lab(r1={}))["r1"]
    assert "uptime" in r1.exec("show version").output
    rejected = failure(r1.exec, "show nothing")
    assert rejected.code == ErrorCode.DEVICE_ERROR and "Invalid input" in rejected.output and "'r1'" in str(rejected)
    assert "Invalid input" in r1.exec("show nothing", check=False).device_error
    assert [result.command for result in r1.exec_all(["show clock", "show version"])] == ["show clock", "show version"]
    stopped = failure(r1.exec_all, ["show clock", "show nothing", "show ip route"])
    assert len(stopped.result.results) == 2 and "command 2 of 3" in stopped.message
    assert "show ip route" not in r1.history()
    assert failure(r1.exec, "show clock", timeout=10**6, kind=RequestError).code == ErrorCode.INVALID_ARGUMENT


def test_configuration(opened, make_lab, tmp_path):
    r1 = opened(make_lab(r1={"vars": {"id": 7}}))["r1"]
    (tmp_path / "loopback.j2").write_text("interface Loopback{{ id }}\r\n description {{ name }}\r\n")
    assert r1.diff(file=tmp_path / "loopback.j2").changed and "Loopback7" not in r1.config()
    pushed = r1.configure(file=tmp_path / "loopback.j2", save=True)
    assert "+interface Loopback7\n+ description r1" in pushed.diff and pushed.saved
    assert not r1.configure(["interface Loopback7", " description r1"]).changed
    assert failure(r1.configure, "interface Loopback7\n nonsense").result.failed_line == 2
    assert "`file`" in failure(r1.configure, tmp_path / "loopback.j2", kind=RequestError).message
    assert "cannot read" in failure(r1.configure, file=tmp_path / "none.cfg", kind=RequestError).message


def test_dialogues_and_waits(opened, make_lab):
    r1 = opened(make_lab(r1={}))["r1"]
    assert r1.ready().prompt == "Router>"
    steps = [{"send": "enable"}, {"expect": "Password:", "send_secret": "example-placeholder"}, {"expect": "#"}]
    assert r1.run(steps).prompt == "Router#"
    assert failure(r1.run, [{"expect": "never", "timeout_ms": 10}]).message.count("r1") == 1
    seen = r1.wait("Password:")
    assert failure(r1.wait, "Password:", after_seq=seen.rx_to, timeout=0.05).code == ErrorCode.WAIT_TIMEOUT


def test_until_gives_up_its_turn_and_ends_with_the_last_output(opened, make_lab):
    lab = opened(make_lab(r1={}))
    late = failure(lab["r1"].until, "show ip interface brief", "Loopback9", timeout=2, every=0.05)
    assert (late.code, late.recoverable) == (ErrorCode.WAIT_TIMEOUT, True) and "GigabitEthernet0/0" in late.output
    assert "rejected" in failure(lab["r1"].until, "show Full", "Invalid", timeout=0.5).message
    assert failure(lab["r1"].until, "clear counters", "x", kind=RequestError).code == ErrorCode.NOT_READ_ONLY
    seen = lab["r1"].exec("show clock").rx_to
    with ThreadPoolExecutor() as threads:
        waiting = threads.submit(lab["r1"].until, "show ip interface brief", "Loopback9", every=0.05)
        lab["r1"].wait("GigabitEthernet0/3", after_seq=seen)
        lab["r1"].configure("interface Loopback9")
        assert "Loopback9" in waiting.result().output


def test_outputs_as_data(opened, make_lab):
    lab = opened(make_lab(r1={"dialect": "cisco_ios"}, box=SHELL, odd={"console": "command:env PS1=odd>\\  sh"}))
    rows = lab["r1"].parse("show ip interface brief")
    assert [rows[0]["interface"], rows[0]["status"]] == ["GigabitEthernet0/0", "administratively down"]
    assert "no template" in failure(lab["box"].parse, "echo a", kind=ParseError).message
    assert "matched nothing" in failure(lab["r1"].parse, "show ip route", kind=ParseError).message
    assert "`dialect`" in failure(lab["odd"].parse, "echo a", kind=ParseError).message
    assert lab["box"].json("""echo '{"a": [1]}'""") == {"a": [1]}
    assert failure(lab["box"].json, "echo a", kind=ParseError).output == "a\n"


def test_parse_without_its_extra_sends_nothing(make_lab, monkeypatch):
    monkeypatch.setitem(sys.modules, "ntc_templates.parse", None)
    with eveiac.open_lab(make_lab(r1={})) as lab:
        assert "eveiac[parse]" in failure(lab["r1"].parse, "show version", kind=RequestError).message
        assert not lab.nodes()[0].connected


def test_following(opened, make_lab):
    box = opened(make_lab(box=SHELL))["box"]
    assert list(box.follow("printf 'a\\n\\nb\\n'")) == ["a", "", "b"]
    assert failure(list, box.follow("no-such-program")).code == ErrorCode.DEVICE_ERROR
    endless = iter(box.follow("echo begun; sleep 600", abort=True))
    assert next(endless) == "begun"
    endless.close()
    assert box.exec("echo free").output == "free\n"


def test_selections(opened, make_lab):
    lab = opened(make_lab(s1={"groups": ["spine"]}, s2={"groups": ["spine"]}, l1={}, bad={"console": "nowhere"}))
    spines = lab.select("spine")
    assert [result.ok for result in spines.ready()] == [True, True]
    assert [result.node for result in spines.exec("show clock")] == ["s1", "s2"]
    assert [result.node for result in spines.exec_all(["show clock", "show version"])] == ["s1", "s1", "s2", "s2"]
    assert [result.changed for result in spines.diff("hostname {{ name }}", template=True)] == [True, True]
    assert "+hostname s2" in spines.configure("hostname {{ name }}", template=True)[1].diff
    assert [result.prompt for result in spines.until("show clock", "UTC")] == ["s1#", "s2#"]
    assert [node.name for node in lab.select(nodes="l*,s2")] == ["l1", "s2"]
    assert [node.name for node in lab] == ["s1", "s2", "l1", "bad"]
    broken = failure(lab.select().exec, "show clock")
    assert broken.code == ErrorCode.INVALID_LAB and [result.ok for result in broken.result.results] == [1, 1, 1, 0]
    assert "cannot be empty" in failure(lab.select, nodes=[], kind=RequestError).message


def test_a_session_is_kept_recovered_and_closed(opened, make_lab):
    folder = make_lab(r1={})
    lab = opened(folder)
    assert not sessions(folder)
    first = lab["r1"].exec("show clock").session_id
    assert [session.session_id for session in sessions(folder)] == [first] == [lab["r1"].exec("show clock").session_id]
    lab.client.close_console_session(eveiac.CloseConsoleSessionRequest(lab=lab.packed.lab, session_id=first))
    second = lab["r1"].configure("hostname a").session_id
    assert lab["r1"].exec("show clock").session_id == second != first and len(sessions(folder)) == 1
    lab.close()
    assert not sessions(folder)


def test_a_program_that_forgets_to_close_leaves_no_session(make_lab, run):
    folder = make_lab(r1={})
    done = run(sys.executable, "-c", "import eveiac; print(eveiac.open_lab('lab')['r1'].exec('show clock').session_id)")
    assert done.stdout.startswith("int_") and done.stdout.count("\n") == 1 and not sessions(folder)


def test_a_url_takes_its_credentials_as_text_or_from_the_environment(opened, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("X", "other")
    monkeypatch.setenv("EVE_IAC_USERNAME", "from-env")
    (tmp_path / "login").write_text(
        """printf 'login: '; read -r user; stty -echo; printf 'Password: '; read -r word; stty echo; echo
        printf '%s %s' "$user" "$word" >got; PS1='box:~$ ' exec sh"""
    )
    box = opened("command:sh login", "connect", password="a${X}'\"$${b")
    assert box.exec("echo in").output == "in\n"
    assert (tmp_path / "got").read_text() == "from-env a${X}'\"$${b"
    assert "hunter2" not in str(failure(opened("ssh://a:hunter2@127.0.0.1", "connect").exec, "a", kind=eveiac.LabError))


@pytest.fixture
def relay():
    with eveiac.Client() as client:
        client.get_agent_status(eveiac.GetAgentStatusRequest())
        with Relay(client.address) as relay:
            yield relay


@pytest.mark.parametrize("method", ["exec", "follow"])
def test_a_call_that_is_cut_is_collected_and_not_sent_again(opened, make_lab, relay, method):
    folder = make_lab(box=SHELL)
    os.mkfifo(folder / "gate")
    box = opened(folder, agent=relay.address)["box"]
    command = "echo once >>sent; echo first; cat gate"
    with ThreadPoolExecutor() as threads:
        if method == "exec":
            calling = threads.submit(lambda: box.exec(command, timeout=60).output.splitlines())
        else:
            calling = threads.submit(lambda: list(box.follow(command)))
        with open(folder / "gate", "w") as gate:
            relay.cut()
            gate.write("second\n")
        assert calling.result() == ["first", "second"]
    assert (folder / "sent").read_text() == "once\n"


def test_a_reply_that_is_lost_on_its_way_is_collected_too(opened, make_lab, relay):
    folder = make_lab(box=SHELL)
    box = opened(folder, agent=relay.address)["box"]
    relay.lose = b"reply42"
    assert box.exec("echo once >>sent; echo reply$((6*7))").output == "reply42\n"
    assert relay.lose is None and (folder / "sent").read_text() == "once\n"


def test_a_command_outlasts_its_first_call(opened, make_lab, monkeypatch):
    monkeypatch.setattr("eveiac._handle_requests._MAX_EXEC_MS", 500)
    box = opened(make_lab(box=SHELL))["box"]
    box.ready()
    result = box.exec("sleep 1; echo late", timeout=120)
    assert (result.output, result.resumed) == ("late\n", True)


def test_a_handle_that_outlives_its_client_is_silent_at_exit(make_lab, run):
    make_lab(r1={})
    program = "import eveiac\nwith eveiac.Client() as client: eveiac.open_lab('lab', client=client)['r1'].ready()"
    done = run(sys.executable, "-c", program)
    assert (done.returncode, done.stdout) == (0, "")
