"""A program on a pseudo-terminal, with a person at it."""

import contextlib
import fcntl
import os
import re
import struct
import termios
import threading

from harness import PATIENCE


class Terminal(contextlib.AbstractContextManager):
    def __init__(self, agent, *arguments, size=(0, 0)):
        self.keyboard, self.tty = os.openpty()
        self.resize(*size)
        self.cooked = termios.tcgetattr(self.tty)
        self.screen, self.seen, self.changed = b"", 0, threading.Condition()
        self.process = agent.start(
            *arguments,
            env={**agent.env, "TERM": "xterm", "USER": "engineer"},
            stdin=self.tty,
            stdout=self.tty,
            stderr=self.tty,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.reader = threading.Thread(target=self._read, daemon=True)
        self.reader.start()

    def _read(self):
        with contextlib.suppress(OSError):
            while data := os.read(self.keyboard, 65536):
                with self.changed:
                    self.screen += data
                    self.changed.notify_all()

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait()
        os.close(self.tty)
        self.reader.join()
        os.close(self.keyboard)

    def type(self, keys):
        keys = keys.encode()
        while keys:
            keys = keys[os.write(self.keyboard, keys) :]

    def resize(self, cols, rows):
        fcntl.ioctl(self.keyboard, termios.TIOCSWINSZ, struct.pack("4H", rows, cols, 0, 0))

    def see(self, pattern):
        """Waits for text after what was last seen."""
        with self.changed:
            found = self.changed.wait_for(lambda: re.compile(pattern.encode()).search(self.screen, self.seen), PATIENCE)
        assert found, f"no {pattern!r} in {self.screen[self.seen :][-2000:]!r}"
        self.seen = found.end()
        return found.group(found.lastindex or 0).decode()

    def is_restored(self):
        return termios.tcgetattr(self.tty) == self.cooked
