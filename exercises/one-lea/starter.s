# a is in %rdi, b in %rsi.
    .globl combine
combine:
    movq %rsi, %rax
    shlq $2, %rax
    addq %rdi, %rax
    addq $10, %rax
    ret
