# x is in %rdi.
    .globl times_45
times_45:
    imulq $45, %rdi, %rax
    ret
