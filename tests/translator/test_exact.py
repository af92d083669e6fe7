"""Counts against single-stepping, and against answers that are known."""
import os

import pytest
from assembly import PLACES, RandomProgram, assemble
from executions import CPU_FLAGS, PROGRAMS, build, execute, translated_alike

# A handler gets the context in rdx. These are offsets in it.
RIP, RSP = 168, 160
SKIP = f"jmp 9f; skip: mov rax, [rdx + {RIP}]; mov [rip + data], rax; mov rax, [rdx + {RSP}]\n" \
    f"mov [rip + data + 8], rax; mov rax, [rip + data + 16]; mov [rdx + {RIP}], rax; ret; 9:\n"
# A system call leaves the flags in r11, and single-stepping sets one of them.
TIDY = "\nxor r11d, r11d"


def faulting(signal, lines):
    """The handler records where the fault was, and goes on after `lines`."""
    return f"{SKIP} handle {signal}, skip, 0x08000000; lea rbx, [rip + data + 32]\n" \
        "lea rax, [rip + second_stack - 32768]; mov [rbx], rax; mov qword ptr [rbx + 8], 0\n" \
        "mov qword ptr [rbx + 16], 32768; system 131, rbx\n" \
        "lea rax, [rip + 8f]; mov [rip + data + 16], rax; mov ecx, 5; mov r11d, 6; mov esi, 7\n" \
        f"{lines}; nop; inc rdx; 8: lea rsp, [rip + stack]; cmp eax, eax"


def generated(protection, lines):
    """rbp is a page with `mov eax, 1; ret`."""
    return f"system 9, 0x30000000, 4096, {protection}, 0x32, -1; mov rbp, rax\n" \
        f"mov rax, 0xc300000001b8; mov [rbp], rax\n{lines}{TIDY}"


WAIT = "\nsystem 61, -1; xor eax, eax" + TIDY
HAND_WRITTEN = {
    "nothing": "",
    "long block": ".rept 300; lea rax, [rax + 1]; .endr",
    "across pages": ".rept 1200; mov rax, 0x1122334455667788; .endr",
    "conditional": "mov ecx, 9; 1: test ecx, 1; jz 2f; inc rax; 2: js 1b; dec ecx; jnz 1b",
    "loop forms": "mov ecx, 4; 1: loop 1b; jrcxz 2f; ud2; 2: mov ecx, 5; 3: cmp ecx, 2; loopne 3b\n"
                  "jecxz 4f; inc rax; 4: mov ecx, 3; 5: cmp eax, eax; loope 5b",
    "calls": "call 1f; call 1f; jmp 2f; 1: mov rax, [rsp]; stc; ret; 2: adc rbx, 0",
    "recursion": "mov ecx, 50; call 1f; jmp 3f; 1: dec ecx; jz 2f; call 1b; 2: ret; 3:",
    "call for its address": "call 1f; 1: pop rax",
    "return that pops": "push 1; push 2; call 1f; jmp 2f; 1: ret 16; 2: mov rax, rsp",
    "return as a jump": "lea rax, [rip + 1f]; push rax; ret; ud2; 1:",
    "data after a call": "call 1f; .byte 6, 7, 0xff, 0xff; 1: pop rax",
    "into an instruction": "mov ecx, 2; 1: .byte 0xb8; 2: inc rdx; nop; nop; dec ecx; jnz 2b",
    "indirect": "lea r11, [rip + 1f]; jmp r11; 1: lea rcx, [rip + 2f]; call rcx\n"
                "jmp 3f; 2: ret; 3:",
    "through memory": "lea rax, [rip + 1f]; mov [rip + data], rax; call [rip + data]; push rax\n"
                      "call [rsp]; lea r12, [rip + data - 16]; mov r13d, 2; call [r12 + r13 * 8]\n"
                      "lea rax, [rip + 2f]; mov [rip + data], rax; jmp [rip + data]; 1: ret; 2:",
    "through fs": "lea rbx, [rip + data]; system 158, 0x1002, rbx; lea rax, [rip + 1f]\n"
                  "mov fs:[8], rax; jmp fs:[8]; ud2; 1:" + TIDY,
    "red zone": "mov qword ptr [rsp - 8], 5; lea rax, [rip + 1f]; jmp rax; 1: mov rbx, [rsp - 8]",
    "colliding targets": "mov ebx, 3; 1: lea rax, [rip + 2f]; call rax; add rax, 65536; call rax\n"
                         "dec ebx; jnz 1b; jmp 3f; 2: ret; .skip 65535; inc rdx; ret; 3:",
    "relative operands": "add rsi, [rip + data]; imul rdi, [rip + data], 77; push [rip + data]\n"
                         "pop [rip + data + 9]; lock cmpxchg16b [rip + data + 32]; fild dword ptr "
                         "[rip + data]; fistp qword ptr [rip + data + 64]; mov ah, [rip + data]\n"
                         ".byte 0x49, 0x8b, 0x35; .long data - 1f; 1: cmp eax, eax",
    "string": "lea rdi, [rip + data]; mov ecx, 100; rep stosb; std; lea rsi, [rip + data + 200]\n"
              "mov ecx, 9; call 1f; rep movsb; cld; jmp 2f; 1: ret; 2:",
    "own signal": "jmp 2f; 1: inc qword ptr [rip + data]; pxor xmm0, xmm0; ret; 2: handle 10, 1b\n"
                  "system 39; mov rbx, rax; pcmpeqd xmm0, xmm0; system 62, rbx, 10\n"
                  "movups [rip + data + 16], xmm0; xor ebx, ebx; xor edi, edi" + TIDY,
    "two signals at once": "jmp 2f; 1: fnstcw [rip + data]; ret; 3: ret\n"
                           "2: handle 12, 1b; handle 10, 3b\n"
                           "lea rbx, [rip + data + 8]; mov qword ptr [rbx], 0xa00\n"
                           "system 14, 0, rbx, 0, 8; system 39; mov rbp, rax; system 62, rbp, 10\n"
                           "system 62, rbp, 12; system 14, 1, rbx, 0, 8; xor ebp, ebp" + TIDY,
    "a gigabyte of data": ".bss; .zero 0x50000000; .text",
    "bad load": faulting(11, "nop; mov rax, [8]; add rax, 1"),
    "bad load after the count": faulting(11, "add rdx, 1; mov rax, [8]; jz 8f"),
    "bad relative store": faulting(11, "mov [rip + _start], rax"),
    "bad pointer to call": faulting(11, "call [8]"),
    "bad stack for a call": faulting(11, "mov esp, 64; call finish"),
    "bad stack for an indirect call": faulting(
        11, "lea r11, [rip + finish]; mov esp, 64; call r11"),
    "bad stack for a return": faulting(11, "mov esp, 64; ret"),
    "jump to data": faulting(11, "lea rax, [rip + data]; jmp rax"),
    "call of nothing": faulting(11, "mov eax, 16; call rax"),
    "division by zero": faulting(8, "xor ebx, ebx; div rbx"),
    "ud2": faulting(4, "ud2"),
    "int3": faulting(5, "int3"),
    "registers at an int3": "jmp 2f; 1: mov rax, [rdx + 72]; add [rip + data], rax; ret\n"
                            "2: handle 5, 1b, 0x40000000; mov ebx, 3; 3: mov r12d, 7; int3\n"
                            "mov r12d, 9; int3; dec ebx; jnz 3b" + TIDY,
    "fatal fault": "add rax, 1; mov rax, [0]; inc rax; inc rax",
    "fatal signal": "system 39; mov rbx, rax; system 62, rbx, 15; inc rax",
    "fork": "system 57; test eax, eax; jnz 1f; mov ecx, 9; 2: loop 2b; system 60; 1:" + WAIT,
    "vfork": "system 58; test eax, eax; jnz 1f; inc qword ptr [rip + data]; system 60; 1:" + WAIT,
    "clone": "lea rbx, [rip + second_stack]; system 56, 0x111, rbx; test eax, eax; jnz 1f\n"
             "mov [rip + data], rsp; call 2f; system 60; 2: ret; 1:" + WAIT,
    "rewritten code": generated(7, "call rbp; mov r12, rax; mov byte ptr [rbp + 1], 2; call rbp\n"
                                   "stc; mov byte ptr [rbp + 1], 3; call rbp; adc r12, rax"),
    # mov byte ptr [rip + 1], 9; mov eax, 1; ret
    "code that rewrites its next instruction": generated(
        7, "mov rax, 0xb8090000000105c6; mov [rbp], rax; mov rax, 0xc300000001\n"
           "mov [rbp + 8], rax; call rbp"),
    "alignment checks": generated(
        7, "mov [rbp + 17], rax; add rbp, 17; pushfq; or dword ptr [rsp], 0x40000; popfq\n"
           "call rbp; pushfq; and dword ptr [rsp], ~0x40000; popfq"),
    "code that is protected anew": generated(
        3, "system 10, rbp, 4096, 5; call rbp; mov r12, rax; system 10, rbp, 4096, 3\n"
           "mov byte ptr [rbp + 1], 2; system 10, rbp, 4096, 4; call rbp"),
}
# Each name starts with the flag that the processor must have.
VECTORS = {
    "avx2": "vmovdqu ymm9, [rip + data + 1]; system 39; vpaddb ymm9, ymm9, [rip + data + 3]\n"
            "vmovdqu [rip + data], ymm9; xor eax, eax" + TIDY,
    "avx512f": "vmovdqu32 zmm25, [rip + data + 1]; mov eax, 0x5a5a; kmovw k3, eax; system 39\n"
               "vpaddd zmm25{k3}, zmm25, [rip + data + 64]; vmovdqu32 [rip + data], zmm25\n"
               "xor eax, eax" + TIDY,
    "avx512f operands": "kmovw k2, [rip + data]; vpaddd zmm30{k2}{z}, zmm30, [rip + data]{1to16}\n"
                        "vcvtss2usi rsi, [rip + data + 4]; kortestw k2, k2; jz 1f\n"
                        "vpcompressd [rip + data + 8]{k2}, zmm30; 1: cmp eax, eax",
    "avx512f in a handler": "jmp 2f; 1: vmovdqu32 [rip + data + 192], zmm25; kxnorw k3, k3, k3\n"
                            "vpternlogd zmm4, zmm4, zmm4, 255; vmovdqa32 zmm25, zmm4; ret\n"
                            "2: handle 10, 1b; vmovdqu32 zmm4, [rip + data + 1]\n"
                            "vmovdqu32 zmm25, [rip + data + 2]; kmovw k3, [rip + data]\n"
                            "system 39; mov rbx, rax; system 62, rbx, 10; kmovw r12d, k3\n"
                            "vmovdqu32 [rip + data], zmm4; vmovdqu32 [rip + data + 64], zmm25\n"
                            "xor ebx, ebx; xor edi, edi" + TIDY,
    # The instruction has done half of its elements when it faults, and does the rest afterwards.
    "avx512f gather that faults": (
        ".data; offsets: .set n, 0; .rept 16; .long n * 1024; .set n, n + 1; .endr; .text\n"
        "jmp 2f; 1: system 10, r13, 4096, 3; inc qword ptr [rip + data + 128]; ret\n"
        "2: handle 11, 1b; lea r12, [rip + stack]; lea r13, [r12 + 8192]\n"
        "vmovdqu32 zmm20, [rip + offsets]; kxnorw k1, k1, k1; system 10, r13, 4096, 0\n"
        "vpscatterdd [r12 + zmm20]{k1}, zmm20; kxnorw k1, k1, k1; system 10, r13, 4096, 0\n"
        "vpgatherdd zmm21{k1}, [r12 + zmm20]; vmovdqu32 [rip + data], zmm21" + TIDY),
}


def assert_exact(program):
    stepped = execute("stepped", program)
    assert stepped.counts["instructions"] > 0
    for mode in ("translated", "by-address"):
        translated = execute(mode, program)
        assert translated.counts.get("instructions") == stepped.counts["instructions"], translated
        # A position-independent program lies elsewhere, and so has other values.
        if program.name != "near":
            assert translated.behaviour == stepped.behaviour
    costs = [cost for module in translated.counts["by-address"].values() for _, cost in module]
    assert sum(costs) == stepped.counts["instructions"]


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", HAND_WRITTEN)
def test_hand_written(name, place, tmp_path):
    assert_exact(assemble(HAND_WRITTEN[name], place, tmp_path))


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("name", VECTORS)
def test_vector_registers_survive(name, place, tmp_path):
    extension = name.split()[0]
    if extension not in CPU_FLAGS:
        pytest.skip(f"this processor has no {extension}")
    assert_exact(assemble(VECTORS[name], place, tmp_path))


@pytest.mark.parametrize("seed", range(int(os.environ.get("COUNTERS_RANDOM_PROGRAMS", 16))))
def test_random(seed, tmp_path):
    assert_exact(assemble(RandomProgram(seed).text(), ["low", "far"][seed % 2], tmp_path))


def test_real_programs_are_within_a_ten_thousandth():
    # The translator refuses rseq, which would spare the C library a few instructions.
    environment = {"PATH": "/usr/bin:/bin", "GLIBC_TUNABLES": "glibc.pthread.rseq=0"}
    command = ["sh", "-c", f"sort {PROGRAMS / 'known.c'}; exit 3"]
    stepped = execute("stepped", *command, env=environment, timeout=600)
    translated = translated_alike(*command, env=environment)
    expected = stepped.counts["instructions"]
    assert translated.counts["instructions"] == pytest.approx(expected, rel=1e-4)


def test_a_deterministic_program_repeats_exactly():
    first, *others = (execute("translated", "gzip", "-c", __file__).counts for _ in range(4))
    assert all(each == first for each in others)


def test_branches(tmp_path):
    def branches(body):
        return execute("translated", assemble(body, "low", tmp_path)).counts["branches"]

    assert branches("") == 0
    assert branches("mov ecx, 10; 1: call 2f; dec ecx; jnz 1b; jmp finish; 2: ret") == 31


@pytest.fixture(scope="module", params=["-pie", "-static"])
def known(request, tmp_path_factory):
    program = build(PROGRAMS / "known.c", tmp_path_factory.mktemp("known") / "known",
                    "-pthread", "-fno-builtin", request.param)
    return lambda what, times: translated_alike(program, what, f"{times:08}").counts


def test_each_call_of_the_allocator_counts_once(known):
    assert known("allocate", 110)["allocations"] - known("allocate", 10)["allocations"] == 600


@pytest.mark.parametrize("where", ["recurse", "recurse-in-thread"])
def test_the_stack_grows_by_its_frames(known, where):
    assert known(where, 300)["max-stack"] - known(where, 200)["max-stack"] == 100 * 1024


def test_frames_of_pushes_alone_count(known):
    assert known("walk", 3000)["max-stack"] - known("walk", 2000)["max-stack"] == 1000 * 16


def test_a_program_that_switches_stacks_has_no_depth(known):
    assert "max-stack" not in known("switch", 1)


def test_threads_lose_no_count(known):
    more = known("threads", 3_000_000)["instructions"] - known("threads", 1_000_000)["instructions"]
    assert more == pytest.approx(4 * 2_000_000 * 9, abs=2000)


@pytest.mark.parametrize("place", ["low", "far"])
def test_signals_at_any_moment_change_nothing(place, tmp_path):
    """A timer interrupts a random program thousands of times. Its handler counts itself."""
    def run(interval_us, mode):
        body = f"""
          .data; timer: .quad 0, {interval_us}, 0, {interval_us}, 0, 0, 0, 0; ticks: .quad 0
          rounds: .quad 500000; .text
          jmp 2f; 1: inc qword ptr [rip + ticks]; xor ecx, ecx; pxor xmm2, xmm2; ret
          2: handle 14, 1b; lea rbx, [rip + timer]; system 38, 0, rbx
          again: call work; dec qword ptr [rip + rounds]; jnz again
          lea rbx, [rip + timer + 32]; system 38, 0, rbx
          lea rbx, [rip + ticks]; system 1, 2, rbx, 8; jmp finish
          work: {RandomProgram(7).text().replace("jmp finish", "ret")}"""
        done = execute(mode, assemble(body, place, tmp_path))
        return done, int.from_bytes(done.errors, "little")

    quiet, _ = run(0, "translated")
    for mode in ("translated", "by-address"):
        interrupted, ticks = run(150, mode)
        assert ticks > 20 and interrupted.behaviour == quiet.behaviour
        assert interrupted.counts["instructions"] == quiet.counts["instructions"] + 6 * ticks
        assert interrupted.counts["branches"] == quiet.counts["branches"] + ticks
    costs = [cost for module in interrupted.counts["by-address"].values() for _, cost in module]
    assert sum(costs) == interrupted.counts["instructions"]
