"""The devices of the soak. Each command carries a marker, prints a text that is known, and leaves a trace."""

import asyncio
import fcntl
import os
import re
import socket
import struct
import subprocess
import termios
from dataclasses import dataclass
from pathlib import Path

from harness import BINARY

COLUMNS = 80
# What a command prints above its marker. PROMPT stands for the console's own prompt.
PLAIN_TEXTS = [
    "",
    "# a comment\n#\n# Port 22\nname value\n",
    "R1#show version\nR1(config)#\n$ ls\n> quoted\n>>>\n50%\n",
    "see (more) below\nlast prompt: PROMPTand text\nRebooting node 3...\n",
]
TRANSCRIPT = "first\nPROMPTan old command\nits output\n"


@dataclass
class Command:
    marker: str
    line: str
    output: str


class Program:
    """A real program on a terminal. Its function `m` writes the trace, sleeps, and prints a file and the marker."""

    # What it prints, in place of running a line, for a Ctrl-C that it was late to notice.
    late_abort = None

    def __init__(self, folder, argv, prompt, written_prompt=None):
        self.folder, self.argv, self.prompt = Path(folder), argv, prompt
        self.written_prompt = written_prompt or prompt
        self.texts = [text.replace("PROMPT", prompt) for text in [*PLAIN_TEXTS, TRANSCRIPT]]

    async def start(self):
        self.folder.mkdir()
        (self.folder / "trace").touch()
        for number, text in enumerate(self.texts):
            (self.folder / f"text{number}").write_text(text)
        master, terminal = os.openpty()
        fcntl.ioctl(master, termios.TIOCSWINSZ, struct.pack("4H", 24, COLUMNS, 0, 0))
        env = {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), "TERM": "xterm", "PS1": self.written_prompt}
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal)
        # A job in a script's background ignores SIGINT, and so would these programs.
        argv = ["env", "--default-signal", "setsid", "--ctty", *self.argv]
        self.process = subprocess.Popen(argv, cwd=self.folder, env=env, **streams)
        os.close(terminal)
        self.descriptor = master

    def stop(self):
        self.process.kill()
        self.process.wait()
        os.close(self.descriptor)

    def received(self, data):
        return data

    def traced(self):
        return (self.folder / "trace").read_text().split()


class Shell(Program):
    def set_up(self):
        (self.folder / "m.sh").write_text(
            'm() { echo "$1" >>trace; [ "$3" = 0 ] || sleep "$3"; [ "$2" = 0 ] || cat "text$2"; echo "end $1"; }\n'
        )
        return ". ./m.sh"

    def command(self, marker, text, seconds):
        return Command(marker, f"m {marker} {text} {seconds}", f"{self.texts[text]}end {marker}\n")


class Python(Program):
    late_abort = 'Traceback (most recent call last):\n  File "<stdin>", line 0, in <module>\nKeyboardInterrupt\n'

    def set_up(self):
        (self.folder / "soaking.py").write_text(
            "import time\n"
            "def m(marker, text, seconds):\n"
            "    with open('trace', 'a') as trace:\n"
            "        trace.write(marker + '\\n')\n"
            "    time.sleep(seconds)\n"
            "    print(open(f'text{text}').read() + 'end ' + marker)\n"
        )
        return "from soaking import m"

    def command(self, marker, text, seconds):
        return Command(marker, f"m('{marker}', {text}, {seconds})", f"{self.texts[text]}end {marker}\n")


class Simulator:
    """The simulated router. A marker is an address to ping, and the trace is what the router says that it pings."""

    texts = [""]
    late_abort = None

    async def start(self):
        example = Path(os.environ.get("EVE_IAC_SIMULATOR") or Path(BINARY).parent / "examples/telnet")
        self.process = await asyncio.to_thread(subprocess.Popen, [example], stdout=subprocess.PIPE)
        self.connection = socket.create_connection(("127.0.0.1", int(self.process.stdout.readline())))
        self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.descriptor = self.connection.fileno()
        self.printed = bytearray()

    def stop(self):
        self.connection.close()
        self.process.kill()
        self.process.communicate()

    def received(self, data):
        self.printed += data
        return re.sub(rb"\xff[\xfb-\xfe].", b"", data, flags=re.DOTALL)

    def traced(self):
        return re.findall(r"Echos to (\S+),", self.printed.decode("latin-1"))

    def set_up(self):
        return "terminal length 0"

    def command(self, marker, text, seconds):
        number = int(marker.split("-")[0][1:])
        # An address that is not the router's own takes a second to give no answer.
        address = ".".join(map(str, [10 if seconds else 127, *number.to_bytes(3, "big")]))
        result = "0 percent (0/1)" if seconds else "100 percent (1/1), round-trip min/avg/max = 1/1/1 ms"
        output = (
            f"Type escape sequence to abort.\nSending 1, 100-byte ICMP Echos to {address}, timeout is 1 second:\n"
            f"{'.' if seconds else '!'}\nSuccess rate is {result}\n"
        )
        return Command(address, f"ping {address} repeat 1", output)


KINDS = {
    "dash": lambda folder: Shell(folder, ["dash", "-i"], "lab@box:~$ "),
    "dash-root": lambda folder: Shell(folder, ["dash", "-i"], "# "),
    "bash": lambda folder: Shell(folder, ["bash", "--norc", "-i"], "lab@box:~$ "),
    "zsh": lambda folder: Shell(folder, ["zsh", "-f", "-i"], "lab@box ~ % ", "lab@box ~ %% "),
    "busybox": lambda folder: Shell(folder, ["busybox", "sh", "-i"], "/srv # "),
    "python": lambda folder: Python(folder, ["python3", "-q", "-S", "-i"], ">>> "),
    "simulator": lambda folder: Simulator(),
}
