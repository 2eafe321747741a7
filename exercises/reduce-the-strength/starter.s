# cells is in %rdi, n in %rsi.
    .globl diagonal
diagonal:
    xorl %eax, %eax
    xorl %ecx, %ecx
    jmp .Ltest
.Lloop:
    movq %rcx, %rdx
    imulq %rsi, %rdx
    addq %rcx, %rdx
    addl (%rdi,%rdx,4), %eax
    addq $1, %rcx
.Ltest:
    cmpq %rsi, %rcx
    jl .Lloop
    ret
