    .globl sum
sum:
    pxor %xmm0, %xmm0
    xorl %ecx, %ecx
    movq %rsi, %rdx
    andq $-4, %rdx
    je .Lreduce
.Lvector:
    movdqu (%rdi,%rcx,4), %xmm1
    paddd %xmm1, %xmm0
    addq $4, %rcx
    cmpq %rdx, %rcx
    jl .Lvector
.Lreduce:
    pshufd $0x4e, %xmm0, %xmm1
    paddd %xmm1, %xmm0
    pshufd $0xb1, %xmm0, %xmm1
    paddd %xmm1, %xmm0
    movd %xmm0, %eax
    jmp .Ltest
.Lscalar:
    addl (%rdi,%rcx,4), %eax
    addq $1, %rcx
.Ltest:
    cmpq %rsi, %rcx
    jl .Lscalar
    ret
