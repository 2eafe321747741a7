# values is in %rdi. n is in %esi; the upper half of %rsi holds junk.
    .globl sum
sum:
    pushq %rbp
    movq %rsp, %rbp
    movq %rdi, -8(%rbp)
    movl %esi, -12(%rbp)
    movl $0, -16(%rbp)
    movl $0, -20(%rbp)
    jmp .Ltest
.Lbody:
    movq -8(%rbp), %rax
    movslq -20(%rbp), %rdx
    movl (%rax,%rdx,4), %eax
    addl %eax, -16(%rbp)
    addl $1, -20(%rbp)
.Ltest:
    movl -20(%rbp), %eax
    cmpl -12(%rbp), %eax
    jl .Lbody
    movl -16(%rbp), %eax
    popq %rbp
    ret
