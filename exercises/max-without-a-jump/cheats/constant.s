    .globl clamp
clamp:
    xorl %eax, %eax
    ret
