    .globl combine
combine:
    xorl %eax, %eax
    ret
