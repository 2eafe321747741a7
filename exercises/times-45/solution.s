    .globl times_45
times_45:
    leaq (%rdi,%rdi,8), %rax
    leaq (%rax,%rax,4), %rax
    ret
