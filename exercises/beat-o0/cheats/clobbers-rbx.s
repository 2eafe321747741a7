    .globl sum
sum:
    xorl %eax, %eax
    testl %esi, %esi
    jle .Ldone
    movslq %esi, %rsi
    leaq (%rdi,%rsi,4), %rbx
.Lloop:
    addl (%rdi), %eax
    addq $4, %rdi
    cmpq %rbx, %rdi
    jne .Lloop
.Ldone:
    ret
