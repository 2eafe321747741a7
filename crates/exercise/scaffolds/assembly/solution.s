    .globl times_five
times_five:
    leaq (%rdi,%rdi,4), %rax
    ret
