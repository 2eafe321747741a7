    .globl mystery
mystery:
    movl %edi, %eax
    subl %esi, %eax
    imull %edi, %eax
    addl $2, %eax
    ret
