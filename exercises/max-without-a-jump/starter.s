# x is in %edi, low in %esi, high in %edx.
    .globl clamp
clamp:
    movl %edi, %eax
    cmpl %esi, %eax
    jge .Labove
    movl %esi, %eax
.Labove:
    cmpl %edx, %eax
    jle .Ldone
    movl %edx, %eax
.Ldone:
    ret
