    .globl scramble
scramble:
    leaq 1(%rdi,%rdi,2), %rsi
    movq %rsi, %rcx
    movq %rsi, %rdx
    movq %rsi, %rax
    ret
