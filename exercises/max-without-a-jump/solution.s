    .globl clamp
clamp:
    movl %edi, %eax
    cmpl %esi, %eax
    cmovl %esi, %eax
    cmpl %edx, %eax
    cmovg %edx, %eax
    ret
