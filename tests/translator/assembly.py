"""Makes a program without a C library from lines of assembly, and writes such lines at random."""
import random
from pathlib import Path

from executions import CPU_FLAGS, build

REGISTERS = ["rax", "rcx", "rdx", "rbx", "rbp", "rsi", "rdi"] + [f"r{n}" for n in range(8, 16)]

# Each place makes the translator write RIP-relative operands and return addresses in another way.
PLACES = {
    "low": ["-static"],
    "near": ["-static-pie"],
    "far": ["-static", "-Wl,-Ttext-segment=0x200000000000"],
}

# At the end it writes its registers, its arithmetic flags and `data` to standard output.
FRAME = """
  .intel_syntax noprefix
  .section .note.GNU-stack, "", @progbits
  .macro system number, first=0, second=0, third=0, fourth=0, fifth=0, sixth=0
    mov rdi, \\first; mov rsi, \\second; mov rdx, \\third
    mov r10, \\fourth; mov r8, \\fifth; mov r9, \\sixth
    mov eax, \\number
    syscall
  .endm
  .macro handle signal, handler, flags=0
    lea rbx, [rip + action]
    lea rax, [rip + \\handler]; mov [rbx], rax
    mov qword ptr [rbx + 8], 0x04000004 | \\flags
    lea rax, [rip + restorer]; mov [rbx + 16], rax
    system 13, \\signal, rbx, 0, 8
  .endm
  .data
  .balign 64
data: .fill 32, 8, 0x0123456789abcdef
saved: .zero 128
action: .zero 32
  .bss
  .balign 4096
  .zero 65536
stack: .zero 65536
second_stack:
  .text
  .globl _start
_start:
  lea rsp, [rip + stack]
  {body}
finish:
  {save}
  pushfq; pop rax; and eax, 0x8c5; mov [rip + saved + 120], rax
  lea rbx, [rip + data]
  system 1, 1, rbx, 384
  system 231
restorer:
  mov eax, 15
  syscall
"""


def assemble(body: str, place: str, folder: Path) -> Path:
    save = "; ".join(f"mov [rip + saved + {8 * n}], {name}" for n, name in enumerate(REGISTERS))
    source = folder / "program.s"
    source.write_text(FRAME.format(body=body, save=save))
    return build(source, folder / place, "-nostdlib", *PLACES[place])


class RandomProgram:
    """Nested branches, loops and calls around arithmetic whose flags stay in use across them."""

    CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.labels = 0
        self.functions = []

    def text(self):
        start = [f"mov {name}, {self.random.getrandbits(63)}" for name in REGISTERS]
        body = self.statements(3)
        return "\n".join([*start, *body, "jmp finish", *self.functions])

    def label(self):
        self.labels += 1
        return f"L{self.labels}"

    def statements(self, depth):
        kinds = [self.branch, self.loop, self.call, self.table, self.straight]
        return [line for _ in range(self.random.randint(1, 5))
                for line in (self.random.choice(kinds) if depth else self.straight)(depth - 1)]

    def straight(self, _):
        return [self.instruction() for _ in range(self.random.choice([0, 1, 2, 5, 40]))]

    def instruction(self):
        a, b = self.random.choice(REGISTERS), self.random.choice(REGISTERS)
        memory = f"[rip + data + {self.random.randrange(192)}]"
        condition = self.random.choice(self.CONDITIONS)
        operation = self.random.choice("add sub adc sbb cmp xor and or mov".split())
        forms = [f"{operation} {a}, {b}", f"{operation} {a}, {memory}",
                 f"{operation} {memory}, {a}",
                 f"{operation} dword ptr {memory}, {self.random.getrandbits(31)}",
                 f"lea {a}, [{b} + {a} * 4 + 7]", f"lea {a}, [{b} + 9]", f"lea {a}, {memory}",
                 f"cmov{condition} {a}, {b}", f"set{condition} byte ptr {memory}", f"xchg {a}, {b}",
                 f"inc {a}", f"dec {a}", f"rcl {a}, 1", "cmc", f"push {a}; pop {b}",
                 f"mov [rsp - 128], {a}; jmp 1f; 1: mov {b}, [rsp - 128]",
                 f"sub rsp, 24; mov [rsp], {a}; mov {b}, [rsp]; lea rsp, [rsp + 24]",
                 f"movq xmm1, {a}; paddq xmm2, xmm1; movups {memory}, xmm2"]
        if "avx2" in CPU_FLAGS:
            forms.append(f"vpaddb ymm3, ymm3, {memory}; vmovdqu {memory}, ymm3")
        if "avx512f" in CPU_FLAGS:
            forms.append(f"vpaddd zmm17, zmm17, {memory}; vmovdqu32 {memory}, zmm17")
        return self.random.choice(forms)

    def branch(self, depth):
        other, end = self.label(), self.label()
        jump = self.random.choice([f"j{each}" for each in self.CONDITIONS])
        return [f"{jump} {other}", *self.statements(depth), f"jmp {end}",
                f"{other}:", *self.statements(depth), f"{end}:"]

    def loop(self, depth):
        top, back, end = self.label(), self.label(), self.label()
        return [f"mov ecx, {self.random.randint(1, 3)}", f"{top}: push rcx",
                *self.statements(depth), "pop rcx", f"loop {back}",
                f"jmp {end}", f"{back}: jmp {top}", f"{end}:"]

    def call(self, depth):
        name, pointer = self.label(), self.random.choice(REGISTERS)
        body = self.statements(depth)
        self.functions += [f"{name}:", *body, "ret"]
        forms = [f"call {name}", f"lea {pointer}, [rip + {name}]; call {pointer}"]
        return [self.random.choice(forms) for _ in range(self.random.randint(1, 2))]

    def table(self, depth):
        first, second, end = self.label(), self.label(), self.label()
        a, b = self.random.sample(REGISTERS, 2)
        return [f"lea {a}, [rip + {first}]", f"lea {b}, [rip + {second}]",
                f"cmov{self.random.choice(self.CONDITIONS)} {a}, {b}", f"jmp {a}",
                f"{first}:", *self.statements(depth), f"jmp {end}",
                f"{second}:", *self.statements(depth), f"{end}:"]
