    .globl times_45
times_45:
    xorl %eax, %eax
    ret
