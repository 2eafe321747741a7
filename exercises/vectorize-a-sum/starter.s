# values is in %rdi, n in %rsi.
    .globl sum
sum:
    xorl %eax, %eax
    xorl %ecx, %ecx
    jmp .Ltest
.Lscalar:
    addl (%rdi,%rcx,4), %eax
    addq $1, %rcx
.Ltest:
    cmpq %rsi, %rcx
    jl .Lscalar
    ret
