    .globl pick
pick:
    movl 8(%rdi,%rsi,4), %eax
    leal (%rax,%rax,2), %eax
    subl (%rdi), %eax
    ret
