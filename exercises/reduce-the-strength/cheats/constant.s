    .globl diagonal
diagonal:
    xorl %eax, %eax
    ret
