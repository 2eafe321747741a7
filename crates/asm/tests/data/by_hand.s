# What people write: comments of three kinds, numeric labels, expressions and loose spelling.
/* A block comment
   of two lines. */
	.equ SYS_write, 1
	.set WIDTH, (3 + 5) * 2 << 1
limit = WIDTH - 1

	.data
message: .ascii "hi; # there\n\t\"\101\x42"
length = . - message
	.balign 8
table:	.quad message, message + 2, table - message, -1, 0xffffffffffffffff
	.long 1, 0b101, 017, ~3 & 0xff, 7 % 4, 'a', finish - start
	.short -2, 65535
	.byte 1, 255, -128, '\n'
	.float 1.5, -0.1
	.double 2.5e-3
	.asciz "a", "b"
	.fill 3, 2, 0x1234
	.skip 3, 7
	.rept 3
	.byte limit
	.endr
	.rept 0
	.rept 2
	.byte 1
	.endr
	.endr
	.long start - .
	.uleb128 300
	.sleb128 -300
	.bss
	.align 32
buffer:	.space 100
	.lcomm scratch, 16
	.comm shared, 24, 8

	.text
	.global start, other
	.type start, @function
	.weak maybe
start:	mov $SYS_write, %eax; mov $length, %edx; mov $finish - start, %ecx
	MOVQ %RSP, %RBP
	mov $message, %rsi
	mov $0xffffffff, %eax
	mov $0xffffffff, %rax
	movabs $message, %rax
	movabsq $1, %r9
	mov message, %al
	mov table+8(,%rdi,8), %rax
	lea (WIDTH + 1)(%rax), %ecx
	lea (%rax,%rax), %rax
	lea -1(%eax,%ebx,2), %ecx
	mov 16(%rip), %eax
	add $later, %eax
1:	dec %ecx
	jnz 1b
	jz 1f
	jnae 1f
	jpe finish
	loop 1b
	jrcxz 1b
1:	call maybe
	callq *%rax
	call *8(%rax)
	jmp *table(,%rax,8)
	notrack jmp *%rdx
	call other
	push $1
	pushq $1000
	push (%rax)
	pop %r12
	pushfq
	popfq
	movzbl %ah, %ecx
	movzx %al, %ecx
	movsbq (%rax), %rcx
	movswl %ax, %eax
	movslq %eax, %rax
	cltq; cltd; cqto; cwtl; cbtw; cdq; cqo
	setnz %al
	setc (%rax)
	cmovnle %eax, %ebx
	cmovlq (%rax), %rbx
	cmovl %eax, %ebx
	imul $10, %eax
	imul $1000, (%rax), %rbx
	shl %eax
	shld $3, %eax, %ebx
	shrdq %cl, %rax, %rbx
	xchg %eax, %ebx
	xchg %rcx, (%rax)
	lock xaddl %eax, (%rbx)
	lock; incl (%rax)
	bt $3, %eax
	bswap %r8d
	popcnt %rax, %rbx
	rep bsf %eax, %ebx
	rep stosq
	rep; movsb
	repne scasb
	lodsl
	movsl
	cld; std; clc; nop; pause; endbr64; cpuid; rdtsc; mfence; int3; syscall
	int $0x80
	nopw 8(%rax,%rax,1)
	prefetcht0 64(%rdi)
	movq %rax, %xmm0
	movq %xmm1, %xmm0
	movq (%rax), %xmm9
	movq %xmm9, (%rax)
	movd %xmm0, %eax
	movsd %xmm0, 8(%rsp)
	cvtsi2sd %rax, %xmm0
	cvtsi2ssl (%rax), %xmm0
	cvtsi2sdq (%rax), %xmm0
	cvttsd2siq (%rax), %rax
	cvttss2si %xmm0, %eax
	cmpltsd %xmm1, %xmm0
	cmpneqps (%rax), %xmm0
	pshufd $0xee, %xmm0, %xmm1
	pextrw $1, %xmm0, %eax
	pinsrw $1, (%rax), %xmm0
	pmovmskb %xmm0, %eax
	psrldq $8, %xmm0
	movhlps %xmm0, %xmm1
	movhps (%rax), %xmm1
	leave
	ret $8
finish:	retq
	.set later, 1000
	.set other, finish
