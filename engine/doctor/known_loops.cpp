#include "engine/doctor/known_loops.hpp"

__asm__(
    ".pushsection .text\n"
    ".globl known_loop\n"
    ".type known_loop, %function\n"
    ".p2align 5\n"
    "known_loop:\n"
#if defined(__x86_64__)
    "1: dec %rdi\n"
    "   jnz 1b\n"
#else
    "1: subs x0, x0, #1\n"
    "   b.ne 1b\n"
#endif
    "   ret\n"
    ".size known_loop, . - known_loop\n"
    ".globl known_strides\n"
    ".type known_strides, %function\n"
    ".p2align 5\n"
    "known_strides:\n"
    "1: .rept 254\n"
    "   nop\n"
    "   .endr\n"
#if defined(__x86_64__)
    "   sub $128, %rdi\n"
    "   jnz 1b\n"
#else
    "   subs x0, x0, #128\n"
    "   b.ne 1b\n"
#endif
    "   ret\n"
    ".size known_strides, . - known_strides\n"
    ".popsection");
