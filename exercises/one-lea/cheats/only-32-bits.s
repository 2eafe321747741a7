    .globl combine
combine:
    leal 10(%rdi,%rsi,4), %eax
    ret
