# Linux starts a program here, with the argument count on top of the stack.
	.text
	.globl	_start
	.type	_start, @function
_start:
	xorl	%ebp, %ebp
	movq	%rsp, %rdi
	andq	$-16, %rsp
	call	__start_program
	ud2
	.size	_start, .-_start
