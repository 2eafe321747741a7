# The only system calls that the library makes. Their arguments are already in the right registers.
	.section	.text.__sys_read,"ax",@progbits
	.globl	__sys_read
	.type	__sys_read, @function
__sys_read:
	movl	$0, %eax
	syscall
	ret
	.size	__sys_read, .-__sys_read

	.section	.text.__sys_write,"ax",@progbits
	.globl	__sys_write
	.type	__sys_write, @function
__sys_write:
	movl	$1, %eax
	syscall
	ret
	.size	__sys_write, .-__sys_write

	.section	.text.__sys_mprotect,"ax",@progbits
	.globl	__sys_mprotect
	.type	__sys_mprotect, @function
__sys_mprotect:
	movl	$10, %eax
	syscall
	ret
	.size	__sys_mprotect, .-__sys_mprotect

	.section	.text.__sys_brk,"ax",@progbits
	.globl	__sys_brk
	.type	__sys_brk, @function
__sys_brk:
	movl	$12, %eax
	syscall
	ret
	.size	__sys_brk, .-__sys_brk

	.section	.text.__sys_clock_gettime,"ax",@progbits
	.globl	__sys_clock_gettime
	.type	__sys_clock_gettime, @function
__sys_clock_gettime:
	movl	$228, %eax
	syscall
	ret
	.size	__sys_clock_gettime, .-__sys_clock_gettime

	.section	.text.__sys_exit,"ax",@progbits
	.globl	__sys_exit
	.type	__sys_exit, @function
__sys_exit:
	movl	$231, %eax
	syscall
	ud2
	.size	__sys_exit, .-__sys_exit
