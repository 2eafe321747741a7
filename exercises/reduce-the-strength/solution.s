    .globl diagonal
diagonal:
    xorl %eax, %eax
    testq %rsi, %rsi
    jle .Ldone
    leaq 4(,%rsi,4), %rdx
.Lloop:
    addl (%rdi), %eax
    addq %rdx, %rdi
    subq $1, %rsi
    jne .Lloop
.Ldone:
    ret
