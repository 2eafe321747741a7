    .globl both
both:
    pushq %rbx
    movq %rsi, %rbx
    call scramble
    addq %rbx, %rax
    popq %rbx
    ret
