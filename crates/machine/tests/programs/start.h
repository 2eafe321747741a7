/* Just enough to run C with no library. */
static inline long sys(long number, long a, long b, long c) {
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c) : "rcx", "r11", "memory");
    return number;
}

__asm__(".text\n.globl _start\n.weak main\n.type _start, @function\n"
        "_start: mov (%rsp), %edi; lea 8(%rsp), %rsi; call main; mov %eax, %edi; mov $60, %eax; syscall\n"
        ".size _start, . - _start");
