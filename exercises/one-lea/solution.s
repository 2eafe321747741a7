    .globl combine
combine:
    leaq 10(%rdi,%rsi,4), %rax
    ret
