    .globl both
both:
    xorl %eax, %eax
    ret
