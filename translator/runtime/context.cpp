#include "translator/runtime/context.hpp"

namespace counters::translator {

// The assembly below names these offsets and values.
static_assert(offsetof(Context, flags) == 128 && offsetof(Context, pc) == 136 &&
              offsetof(Context, own_stack_pointer) == 144 && offsetof(Context, has_signal) == 152 &&
              offsetof(Context, is_in_use) == 153 && offsetof(Context, vectors) == 192);
static_assert(offsetof(Tally, saved_r11) == 0 && offsetof(Tally, saved_rcx) == 8 &&
              offsetof(Tally, saved_scratch) == 16 && offsetof(Tally, thread) == 24 &&
              offsetof(Tally, resume) == 32);
static_assert(static_cast<int>(Exit::kSignal) == 8 && VectorState::kComponents == 0xe7 &&
              kNotMade == -512);
static_assert(offsetof(VectorState, present) == 512 && sizeof(VectorState) == 2688);

asm(R"(
  .pushsection .text
  .intel_syntax noprefix
  .set .Lflags, 128
  .set .Lpc, 136
  .set .Lown_stack_pointer, 144
  .set .Lhas_signal, 152
  .set .Lis_in_use, 153
  .set .Lvectors, 192
  .set .Lsaved_r11, 0
  .set .Lsaved_rcx, 8
  .set .Lsaved_scratch, 16
  .set .Lthread, 24
  .set .Lresume, 32
  .set .Lexit_for_signal, 8
  .set .Lcomponents, 0xe7
  .set .Lnot_made, -512
  .set .Lsys_rt_sigreturn, 15
  .set .Lsys_exit, 60

  # Applies `action` to each general register but rdi, with its offset in a Context.
  .macro each_register action
    .set .Loffset, 0
    .irp name, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
      .ifnc \name, rdi
        \action \name
      .endif
      .set .Loffset, .Loffset + 8
    .endr
  .endm
  .macro load_register name
    mov \name, [rdi + .Loffset]
  .endm
  .macro store_register name
    mov [rdi + .Loffset], \name
  .endm
  .macro load_system_call from
    mov rax, [\from]
    mov rdi, [\from + 8]
    mov rsi, [\from + 16]
    mov rdx, [\from + 24]
    mov r10, [\from + 32]
    mov r8, [\from + 40]
    mov r9, [\from + 48]
  .endm

  .globl enter_cache, entering_begin, entering_end, entering_cancelled, leave_cache
enter_cache:
  .irp name, rbx, rbp, r12, r13, r14, r15
    push \name
  .endr
  mov [rdi + .Lown_stack_pointer], rsp
entering_begin:
  cmp byte ptr [rdi + .Lhas_signal], 0
  jne entering_cancelled
  mov eax, .Lcomponents
  xor edx, edx
  xrstor64 [rdi + .Lvectors]
  push qword ptr [rdi + .Lflags]
  popfq
  each_register load_register
  mov rdi, [rdi + 7 * 8]
  jmp qword ptr gs:[.Lresume]
entering_end:

entering_cancelled:
  mov rdi, gs:[.Lthread]
  mov rsp, [rdi + .Lown_stack_pointer]
  mov ebx, .Lexit_for_signal
  jmp .Lreturn_to_translator

leave_cache:
  mov gs:[.Lsaved_scratch], rdi
  mov rdi, gs:[.Lthread]
  mov [rdi + .Lpc], r11
  mov r11, gs:[.Lsaved_scratch]
  mov [rdi + 7 * 8], r11
  mov gs:[.Lsaved_scratch], rcx
  mov r11, gs:[.Lsaved_r11]
  mov rcx, gs:[.Lsaved_rcx]
  each_register store_register
  mov rbx, gs:[.Lsaved_scratch]
  mov rsp, [rdi + .Lown_stack_pointer]
  pushfq
  pop qword ptr [rdi + .Lflags]
  mov eax, .Lcomponents
  xor edx, edx
  xsave64 [rdi + .Lvectors]
.Lreturn_to_translator:
  push 0  # Clears the flags for direction and alignment checks.
  popfq
  mov eax, ebx
  .irp name, r15, r14, r13, r12, rbp, rbx
    pop \name
  .endr
  ret

  .globl call_unless_signalled, calling_begin, calling_end, calling_cancelled
call_unless_signalled:
  mov r11, rdi
  mov rcx, rsi
  load_system_call rcx
calling_begin:
  cmp byte ptr [r11 + .Lhas_signal], 0
  jne calling_cancelled
  syscall
calling_end:
  ret
calling_cancelled:
  mov rax, .Lnot_made
  ret

  .globl call_with_child, call_on_own_stack, free_and_exit, return_from_signal
call_with_child:
  push rbx
  push rbp
  mov rbx, rsi
  mov rbp, rdx
  mov rcx, rdi
  load_system_call rcx
  syscall
  test rax, rax
  jz .Lchild
  pop rbp
  pop rbx
  ret
.Lchild:
  mov rdi, rbx
  mov rsi, rsp
  mov rsp, [rdi + .Lown_stack_pointer]
  call rbp

call_on_own_stack:
  mov rsp, [rdi + .Lown_stack_pointer]
  call rsi

free_and_exit:
  mov byte ptr [rdi + .Lis_in_use], 0
  mov rdi, rsi
  mov eax, .Lsys_exit
  syscall

return_from_signal:
  mov eax, .Lsys_rt_sigreturn
  syscall
  .att_syntax
  .popsection
)");

extern "C" const char entering_begin[], entering_end[], entering_cancelled[];
extern "C" const char calling_begin[], calling_end[], calling_cancelled[];

Address continuation_after_signal(Address pc) {
  if (pc >= to_word(entering_begin) && pc < to_word(entering_end))
    return to_word(entering_cancelled);
  // To restart a call, the kernel moves the thread back to the syscall instruction.
  if (pc >= to_word(calling_begin) && pc < to_word(calling_end)) return to_word(calling_cancelled);
  return pc;
}

}  // namespace counters::translator
