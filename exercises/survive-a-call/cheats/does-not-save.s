    .globl both
both:
    movq %rsi, %rbx
    call scramble
    addq %rbx, %rax
    ret
