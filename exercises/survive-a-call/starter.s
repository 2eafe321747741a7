# a is in %rdi, b in %rsi.
    .globl both
both:
    call scramble
    addq %rsi, %rax
    ret
