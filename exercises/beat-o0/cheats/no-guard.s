    .globl sum
sum:
    xorl %eax, %eax
    testl %esi, %esi
    movslq %esi, %rsi
    leaq (%rdi,%rsi,4), %rdx
.Lloop:
    addl (%rdi), %eax
    addq $4, %rdi
    cmpq %rdx, %rdi
    jne .Lloop
.Ldone:
    ret
