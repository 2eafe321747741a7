    .globl times_45
times_45:
    leaq (%rdi,%rdi,8), %rax
    leaq (%rax,%rdi,4), %rax
    ret
