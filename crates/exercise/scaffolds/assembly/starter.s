    .globl times_five
times_five:
    movq %rdi, %rax
    shlq $2, %rax
    addq %rdi, %rax
    ret
