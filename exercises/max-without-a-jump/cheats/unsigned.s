    .globl clamp
clamp:
    movl %edi, %eax
    cmpl %esi, %eax
    cmovb %esi, %eax
    cmpl %edx, %eax
    cmova %edx, %eax
    ret
