"""gdb commands for a process or core file that uses libmnthread.

gdb sees only kernel threads. These commands find the others through `mnthread_layout`
(preload/report/layout.h), so they need no debug information.

A thread that is off the CPU is shown by an unwinder that makes its saved registers the caller of
the current frame. Loading them into a kernel thread instead would not work on a core file, and
would wreck the process if gdb died before putting the real ones back.
"""

import contextlib
import os
import struct
from typing import Any, BinaryIO, Dict, Iterator, NamedTuple, Tuple

import gdb
import gdb.unwinder

# The published type stubs lack unwinders.
unwinding: Any = gdb.unwinder

LAYOUT_VERSION = 1
LAYOUT_HEAD = struct.Struct("<Q32s8Q")
LAYOUT_FACT = struct.Struct("<32sQ")
SWITCH_REGISTERS = ("r15", "r14", "r13", "r12", "rbx", "rbp", "rip")
KICK_SIGNAL = "SIG33"
PAGE, BLOCK = 4096, 1 << 20
ELF_HEAD = struct.Struct("<32xQ14xHH")  # where the segments are listed, entry size, count
ELF_SEGMENT = struct.Struct("<IIQQ8xQ")  # type, flags, offset, address, size in the file
LOADED, READ_WRITE = 1, 6


def read(address: int, size: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, size))


def number(address: int, size: int) -> int:
    return int.from_bytes(read(address, size), "little")


def text(field: bytes) -> str:
    decoded = field.partition(b"\0")[0].decode(errors="replace")
    return "".join(c if " " <= c <= "~" else c.encode("unicode_escape").decode() for c in decoded)


class Thread(NamedTuple):
    id: int
    name: str
    state: str
    worker: int  # the kernel thread that it is running on, or 0
    sp: int


class Runtime:
    def __init__(self) -> None:
        try:
            at = int(gdb.parse_and_eval("(unsigned long)&mnthread_layout"))
            version, release, runtime, self.table, *_ = LAYOUT_HEAD.unpack(
                read(at, LAYOUT_HEAD.size))
        except gdb.error:
            raise gdb.GdbError("There is no process or core with libmnthread loaded.") from None
        if version != LAYOUT_VERSION:
            raise gdb.GdbError(f"This script reads layout {LAYOUT_VERSION}, but libmnthread "
                               f"{text(release)} has layout {version}. Use its own script.")
        self.facts: Dict[str, int] = {}
        at += LAYOUT_HEAD.size
        while number(at, 1):
            name, value = LAYOUT_FACT.unpack(read(at, LAYOUT_FACT.size))
            self.facts[text(name)] = value
            at += LAYOUT_FACT.size
        self.reasons = {value: name[len("wait:"):] for name, value in self.facts.items()
                        if name.startswith("wait:")}
        if not number(runtime + self.facts["runtime.active"], 1):
            raise gdb.GdbError("The process is not running M:N: `info threads` shows them all.")

    def threads(self) -> Iterator[Thread]:
        size, per_chunk = self.facts["THREAD_RECORD_SIZE"], self.facts["THREADS_PER_CHUNK"]
        slots = number(self.table + self.facts["thread_table.slots"], 4)
        for first in range(0, slots, per_chunk):
            chunk = number(self.table + self.facts["thread_table.chunks"]
                           + first // per_chunk * 8, 8)
            records = read(chunk, min(slots - first, per_chunk) * size) if chunk else b""
            for at in range(0, len(records), size):
                thread = self.parse(records[at:at + size])
                if thread.id:
                    yield thread

    def parse(self, record: bytes) -> Thread:
        def field(name: str, size: int) -> int:
            at = self.facts[f"thread.{name}"]
            return int.from_bytes(record[at:at + size], "little")

        worker = 0
        if field("tid", 4) and field("fiber.on_cpu", 1):
            at = field("worker", 8)
            worker = number(at + self.facts["worker.tid"], 4)
            in_call = number(at + self.facts["worker.call_state"], 4) & self.facts["CALL_ACTIVE"]
            state = f"{'syscall' if in_call else 'running'} on LWP {worker}"
        elif field("wait", 1) == self.facts["WAITING"]:
            reason = self.reasons.get(field("reason", 1), "?")
            state = f"waiting: {reason}"
            if reason.endswith("futex"):
                state += f" {field('wait_object', 8):#x}"
            elif reason not in ("sleep", "signal"):
                state += f" fd {field('wait_object', 4)}"
        else:
            state = "preempted" if field("preemptions", 1) else "runnable"
        name = record[self.facts["thread.name"]:][:self.facts["THREAD_NAME_SIZE"]]
        return Thread(field("tid", 4), text(name), state, worker, field("fiber.sp", 8))

    def saved_registers(self, thread: Thread) -> Dict[str, int]:
        words = struct.unpack("<7Q", read(thread.sp + self.facts["SWITCH_CALLEE_SAVED"], 7 * 8))
        return {**dict(zip(SWITCH_REGISTERS, words)), "rsp": thread.sp + self.facts["SWITCH_SIZE"]}


class FrameId(NamedTuple):
    sp: Any
    pc: Any


class Graft(unwinding.Unwinder):  # type: ignore[misc]
    """While `registers` is set, they are those of the innermost frame's caller."""

    def __init__(self) -> None:
        super().__init__("mnthread")
        self.registers: Dict[str, int] = {}
        self.innermost: Tuple[int, int] = (0, 0)

    def __call__(self, frame: Any) -> Any:
        if not self.registers:
            return None
        sp, pc = frame.read_register("rsp"), frame.read_register("rip")
        if (int(sp), int(pc)) != self.innermost:
            return None
        # gdb takes a caller whose stack lies below its callee's for corruption.
        lowest = gdb.Value(8).cast(sp.type)
        caller = frame.create_unwind_info(FrameId(lowest, pc))
        for name, value in self.registers.items():
            caller.add_saved_register(name, gdb.Value(value).cast(frame.read_register(name).type))
        return caller


def is_runtime(frame: Any) -> bool:
    return bool(gdb.solib_name(frame.pc()) == gdb.solib_name(
        int(gdb.parse_and_eval("(unsigned long)&mnthread_layout"))))


def kernel_thread(worker: int) -> Any:
    for candidate in gdb.selected_inferior().threads():
        if candidate.ptid[1] == worker:
            return candidate
    raise gdb.GdbError(f"gdb knows no LWP {worker}.")


@contextlib.contextmanager
def visiting(runtime: Runtime, thread: Thread) -> Iterator[int]:
    """Selects the thread's innermost frame outside the library, and yields its level."""
    previous_thread, previous_level = gdb.selected_thread(), gdb.selected_frame().level()
    try:
        if thread.worker:
            kernel_thread(thread.worker).switch()
        frame: Any = gdb.newest_frame()
        if not thread.worker:
            GRAFT.innermost = (int(frame.read_register("rsp")), int(frame.read_register("rip")))
            GRAFT.registers = runtime.saved_registers(thread)
            gdb.invalidate_cached_frames()
            frame = gdb.newest_frame()
            while frame.type() == gdb.INLINE_FRAME:
                frame = frame.older()
            frame = frame.older()
        while is_runtime(frame) and frame.older():
            frame = frame.older()
        frame.select()
        yield frame.level()
    finally:
        GRAFT.registers = {}
        gdb.invalidate_cached_frames()
        previous_thread.switch()
        gdb.execute(f"select-frame level {previous_level}")


def chosen(runtime: Runtime, which: str) -> Iterator[Thread]:
    found = False
    for thread in runtime.threads():
        if which.lower() == "all" or which in (str(thread.id), thread.name):
            found = True
            print(f'\nThread {thread.id} "{thread.name}" ({thread.state}):')
            yield thread
    if not found:
        raise gdb.GdbError(f"No thread has the id or name '{which}'. See `mnthread threads`.")


def split_choice(argument: str) -> Tuple[str, str]:
    which, _, rest = argument.strip().partition(" ")
    if not which:
        raise gdb.GdbError("Name a thread by its id or name, or say `all`.")
    return which, rest.strip()


class Command(gdb.Command):
    """Look at libmnthread's threads, which `info threads` does not show."""

    def __init__(self, name: str, prefix: bool = False) -> None:
        super().__init__(name, gdb.COMMAND_STACK, prefix=prefix)


class Threads(Command):
    """List every thread: mnthread threads"""

    def invoke(self, argument: str, from_tty: bool) -> None:
        threads = Runtime().threads()
        print(f"{'Id':>9}  {'Name':15}  State")
        for thread in threads:
            print(f"{thread.id:9}  {thread.name:15}  {thread.state}")


class Backtrace(Command):
    """Show a thread's backtrace: mnthread bt ID|NAME|all [full]"""

    def invoke(self, argument: str, from_tty: bool) -> None:
        which, options = split_choice(argument)
        runtime = Runtime()
        for thread in chosen(runtime, which):
            with visiting(runtime, thread) as level:
                lines = gdb.execute(f"backtrace {options}", to_string=True) or ""
                start = ("\n" + lines).find(f"\n#{level} ")
                gdb.write(lines[max(start, 0):])


class Apply(Command):
    """Run a command on a thread's stack: mnthread apply ID|NAME|all COMMAND

For example: mnthread apply 67108865 info locals
It starts in the first frame outside the library; frame 0 may be a worker's.
The command must not resume the process."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        which, command = split_choice(argument)
        runtime = Runtime()
        for thread in chosen(runtime, which):
            with visiting(runtime, thread):
                gdb.execute(command)


def copy_readable(core: BinaryIO, offset: int, address: int, size: int, guard_seen: bool) -> bool:
    """Writes what follows a segment's first unreadable page. Returns whether it has seen one."""
    try:
        content = read(address, size)
    except gdb.MemoryError:
        for at in range(0, size if size > PAGE else 0, PAGE):
            copy_readable(core, offset + at, address + at, PAGE, True)
        return True
    if guard_seen and content.count(0) != size:
        os.pwrite(core.fileno(), content, offset)
    return guard_seen


class Gcore(Command):
    """Save a core file, with every thread's stack: gcore [FILE]

generate-core-file gives up on a mapping at its first guard page, and libmnthread's stacks have
theirs inside one. This runs that command, then fills in what it left out."""

    def invoke(self, argument: str, from_tty: bool) -> None:
        path = os.path.expanduser(argument.strip()) or f"core.{gdb.selected_inferior().pid}"
        gdb.execute(f"generate-core-file {path}")
        with open(path if os.path.exists(path) else gdb.string_to_argv(path)[0], "r+b") as core:
            table, entry_size, count = ELF_HEAD.unpack(core.read(ELF_HEAD.size))
            for entry in range(table, table + count * entry_size, entry_size):
                kind, flags, offset, address, size = ELF_SEGMENT.unpack(
                    os.pread(core.fileno(), ELF_SEGMENT.size, entry))
                guard_seen = False
                for at in range(0, size if (kind, flags) == (LOADED, READ_WRITE) else 0, BLOCK):
                    guard_seen = copy_readable(core, offset + at, address + at,
                                               min(size - at, BLOCK), guard_seen)


GRAFT = Graft()
unwinding.register_unwinder(None, GRAFT, replace=True)
Command("mnthread", prefix=True)
Threads("mnthread threads")
Backtrace("mnthread bt")
Apply("mnthread apply")
Gcore("gcore")
# The runtime catches syscalls with one, and preempts with the other.
gdb.execute(f"handle SIGSYS {KICK_SIGNAL} nostop noprint pass", to_string=True)
