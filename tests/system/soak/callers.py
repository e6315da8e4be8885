"""The callers of one console, and the oracle that judges what they were told and what the device got."""

import asyncio
import contextlib
from collections import Counter
from dataclasses import dataclass, field

from eveiac import (
    AttachConsoleRequest,
    ConsoleEventKind,
    ConsoleRunStep,
    ExecConsoleRequest,
    RunConsoleRequest,
)

PATIENT_MS = 60_000
LONG_MARKER_SHARE = 0.1
RETRIED_SHARE = 0.5


@dataclass
class Report:
    operations: Counter = field(default_factory=Counter)
    dropped_keys: int = 0
    # These three must stay empty.
    wrong_outputs: list = field(default_factory=list)
    damaged_commands: list = field(default_factory=list)
    unasked_keys: list = field(default_factory=list)
    # Errors of calls that had all the time they needed, by whether their line drops keys.
    patient_calls: Counter = field(default_factory=Counter)
    errors: dict = field(default_factory=lambda: {False: [], True: []})

    def __str__(self):
        return (
            f"{self.operations.total()} operations {dict(self.operations)}, {self.dropped_keys} keys dropped: "
            f"{len(self.wrong_outputs)} wrong outputs, {len(self.damaged_commands)} damaged commands, "
            f"{len(self.unasked_keys)} unasked keys; errors in {len(self.errors[False])} of "
            f"{self.patient_calls[False]} calls with no key dropped, and in {len(self.errors[True])} of "
            f"{self.patient_calls[True]} with"
        )


class Callers:
    def __init__(self, client, lab, node, relay, report, has_transcripts):
        self.client, self.lab, self.node, self.relay, self.report = client, lab, node, relay, report
        self.device = relay.device
        self.text_count = len(self.device.texts) - (not has_transcripts and len(self.device.texts) > 1)
        self.asked = Counter()
        self.commands = {}
        self.succeeded = set()
        self.interrupts_begun = self.interrupts_ended = 0

    async def set_up(self):
        line = self.device.set_up()
        self.asked[line] += 1
        assert (await self.exec(line)).ok
        # The first output that stalls just after the console's own long prompt cannot be told from its end.
        await self.plain_exec(self.remember(self.device.command("m0-first", self.text_count - 1, 0)))
        self.relay.is_rough = True

    async def call_until(self, is_done, random):
        weights = {
            self.do_exec: 65,
            self.do_follow: 5,
            self.do_run: 8,
            self.do_push: 5,
            self.do_run_ahead: 3,
            self.do_attach_ahead: 3,
            self.do_time_out: 4,
            self.do_interrupt: 3,
            self.do_cancel: 4,
        }
        while not is_done():
            (operation,) = random.choices(list(weights), list(weights.values()))
            self.report.operations[operation.__name__.removeprefix("do_")] += 1
            await operation(random)

    def new_command(self, random, seconds=0):
        # Some lines are longer than the terminal is wide. Doubled letters hide a lost key best.
        length = random.randint(60, 150) if random.random() < LONG_MARKER_SHARE else 6
        marker = f"m{len(self.commands) + 1}-" + "".join(random.choices("aabc001", k=length))
        text = random.randrange(self.text_count) if random.random() < 0.3 else 0
        return self.remember(self.device.command(marker, text, seconds))

    def remember(self, command):
        self.asked[command.line] += 1
        self.commands[command.marker] = command
        return command

    async def exec(self, line, timeout_ms=PATIENT_MS, interrupt=False):
        request = ExecConsoleRequest(
            lab=self.lab, node=self.node, command=line, timeout_ms=timeout_ms, interrupt=interrupt
        )
        return await self.client.exec_console(request, check=False)

    async def run(self, *steps):
        steps = [ConsoleRunStep(timeout_ms=PATIENT_MS, **step) for step in steps]
        return await self.client.run_console(RunConsoleRequest(lab=self.lab, node=self.node, steps=steps), check=False)

    def count(self, result):
        self.report.patient_calls[self.relay.is_lossy] += 1
        if not result.ok:
            self.report.errors[self.relay.is_lossy].append(f"{self.node}: {result.error.message}")

    def judge(self, result, output, *commands):
        late_abort = self.relay.may_abort and self.device.late_abort
        if result.ok and late_abort and output == late_abort + "".join(command.output for command in commands[1:]):
            # That is the device's true answer to this line, but the caller has still lost a command.
            self.report.errors[self.relay.is_lossy].append(f"{self.node}: took Ctrl-C only at {commands[0].line}")
        elif result.ok:
            self.succeeded.update(command.marker for command in commands)
            if output != "".join(command.output for command in commands):
                self.report.wrong_outputs.append(f"{self.node}: {commands[0].line} gave {output!r}")

    async def plain_exec(self, command):
        interrupts_before = self.interrupts_ended
        result = await self.exec(command.line)
        self.count(result)
        self.judge(result, result.output, command)
        # An abort goes on after its call, but is over once a later command has had its turn.
        if result.ok and self.interrupts_begun == interrupts_before:
            self.relay.may_abort = False

    async def do_exec(self, random):
        await self.plain_exec(self.new_command(random, 0.05 if random.random() < 0.03 else 0))

    async def do_follow(self, random):
        command = self.new_command(random)
        request = ExecConsoleRequest(lab=self.lab, node=self.node, command=command.line, timeout_ms=PATIENT_MS)
        messages = [message async for message in self.client.follow_console_exec(request)]
        self.count(messages[-1].result)
        self.judge(messages[-1].result, "".join(message.output for message in messages), command)

    async def do_push(self, random):
        commands = [self.new_command(random) for _ in range(3)]
        result = await self.run({"send_lines": [command.line for command in commands]})
        self.count(result)
        self.judge(result, result.steps[0].output if result.ok else "", *commands)

    async def do_run(self, random):
        """Its first step waits for a prompt, so that its `send` is not typed ahead."""
        first, second = self.new_command(random), self.new_command(random)
        result = await self.run({"send_lines": [first.line]}, {"send": second.line})
        self.count(result)
        self.judge(result, result.steps[0].output if result.ok else "", first)

    async def do_run_ahead(self, random):
        lines = [self.new_command(random, random.choice([0, 0.05, 0.4])).line for _ in range(2)]
        entered = self.relay.entered(lines[-1])
        with self.typing_unchecked():
            result = await self.run(*({"send": line} for line in lines))
            self.count(result)
            if result.ok:
                await entered.wait()

    async def do_attach_ahead(self, random):
        lines = [self.new_command(random, random.choice([0, 0.05, 0.4])).line for _ in range(random.randint(1, 3))]
        leave = self.relay.entered(lines[-1])

        async def requests():
            yield AttachConsoleRequest(
                lab=self.lab, node=self.node, keys="".join(f"{line}\r" for line in lines).encode()
            )
            # On a console that has hung, the keys are held for ever. The next call reports that.
            with contextlib.suppress(asyncio.TimeoutError):
                await asyncio.wait_for(leave.wait(), PATIENT_MS / 1000)

        with self.typing_unchecked():
            async for event in self.client.attach_console(requests()):
                if event.kind == ConsoleEventKind.KEYS_DROPPED:
                    leave.set()

    async def do_time_out(self, random):
        command = self.new_command(random, 0.3)
        result = await self.exec(command.line, timeout_ms=random.randint(1, 700))
        # The simulator's command is a ping, which a retry may run afresh.
        if result.error.recoverable and command.line.startswith("m") and random.random() < RETRIED_SHARE:
            result = await self.exec(command.line)
        self.judge(result, result.output, command)

    async def do_interrupt(self, random):
        """The abort often comes just as the command ends."""
        command = self.new_command(random, random.choice([0.2, 3]))
        self.interrupts_begun += 1
        self.relay.may_abort = True
        result = await self.exec(command.line, timeout_ms=random.randint(100, 700), interrupt=True)
        self.interrupts_ended += 1
        self.judge(result, result.output, command)

    async def do_cancel(self, random):
        command = self.new_command(random, random.choice([0, 0.2]))
        with contextlib.suppress(asyncio.TimeoutError):
            result = await asyncio.wait_for(self.exec(command.line), random.uniform(0, 0.4))
            self.judge(result, result.output, command)

    @contextlib.contextmanager
    def typing_unchecked(self):
        self.relay.unchecked_typists += 1
        yield
        self.relay.unchecked_typists -= 1

    async def conclude(self):
        """Compares what the device got and traced with what was asked."""
        await self.plain_exec(self.remember(self.device.command("m16777215-last", 0, 0)))
        self.report.dropped_keys += self.relay.dropped
        self.report.unasked_keys += [f"{self.node}: {key}" for key in self.relay.unasked]
        for line in (Counter(self.relay.lines) - self.asked).elements():
            kind = self.report.damaged_commands if line and line not in self.asked else self.report.unasked_keys
            kind.append(f"{self.node}: Enter after {line!r}")
        traced = Counter(self.device.traced())
        for marker in (traced - Counter(self.commands.keys())).elements():
            self.report.damaged_commands.append(f"{self.node}: traced {marker!r}")
        for marker in self.succeeded - traced.keys():
            self.report.wrong_outputs.append(f"{self.node}: {marker} was ok, and left no trace")
