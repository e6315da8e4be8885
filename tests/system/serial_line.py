"""A shell behind a terminal server: it outlives its connections, and its line may be slow or faulty."""

import contextlib
import os
import signal
import socket
import subprocess
import threading
import time

# A start bit, eight data bits and a stop bit.
BITS_PER_BYTE = 10
PACED_READ_BYTES = 64


class SerialLine(contextlib.AbstractContextManager):
    """`to_shell` and `from_shell` may be replaced by functions that change what passes."""

    def __init__(self, command, baud=None, **options):
        self.baud, self.connection = baud, None
        self.to_shell = self.from_shell = lambda data: data
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"tcp://127.0.0.1:{self.listener.getsockname()[1]}"
        self.keyboard, tty = os.openpty()
        self.shell = subprocess.Popen(["setsid", "--ctty", *command], stdin=tty, stdout=tty, stderr=tty, **options)
        os.close(tty)
        self.has_client = threading.Event()
        self.threads = [threading.Thread(target=work) for work in (self._pass_keys, self._pass_output)]
        for thread in self.threads:
            thread.start()

    def __exit__(self, *_):
        # A program that outlived the shell would hold the terminal open.
        with contextlib.suppress(OSError):
            if (foreground := os.tcgetpgrp(self.keyboard)) > 0:
                os.killpg(foreground, signal.SIGKILL)
        self.shell.kill()
        self.shell.wait()
        self.listener.shutdown(socket.SHUT_RDWR)
        self.cut()
        self.has_client.set()
        for thread in self.threads:
            thread.join()
        self.listener.close()
        os.close(self.keyboard)

    def cut(self):
        if self.connection:
            with contextlib.suppress(OSError):
                self.connection.shutdown(socket.SHUT_RDWR)

    def _pass_keys(self):
        with contextlib.suppress(OSError):
            while True:
                self.connection = self.listener.accept()[0]
                self.connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                self.has_client.set()
                with self.connection, contextlib.suppress(ConnectionError):
                    for keys in self._paced(self.connection.recv):
                        keys = self.to_shell(keys)
                        while keys:
                            keys = keys[os.write(self.keyboard, keys) :]

    def _pass_output(self):
        self.has_client.wait()
        with contextlib.suppress(OSError):
            for output in self._paced(lambda size: os.read(self.keyboard, size)):
                with contextlib.suppress(OSError, AttributeError):
                    self.connection.sendall(self.from_shell(output))

    def _paced(self, read):
        free_at = 0.0
        while data := read(PACED_READ_BYTES if self.baud else 65536):
            if self.baud:
                seconds = len(data) * BITS_PER_BYTE / self.baud
                # A sleep that ended late is made up for, but an idle line saves up no more than one read.
                free_at = max(free_at, time.monotonic() - seconds) + seconds
                time.sleep(max(0, free_at - time.monotonic()))
            yield data
