// Patches the instructions that read run-time constants. See <runtime_const.h>.
#include "../libc.h"

enum { PAGE = 4096, READ = 1, WRITE = 2, EXECUTE = 4, CALL_OPCODE = 0xe8 };

// One `mov $immediate, %register`. The compiler writes these records; see `Unit::runtime_constant`.
struct use {
    unsigned char *immediate;
    const unsigned char *variable;
    void (*unpatched)(void);
    uint32_t width;
    // The byte before the immediate, while a call stands in the instruction's place. Otherwise zero.
    uint32_t opcode;
};

// The linker defines these around the records, if there are any.
extern struct use __start_optbook_runtime_constants[] __attribute__((weak));
extern struct use __stop_optbook_runtime_constants[] __attribute__((weak));
#define USES __start_optbook_runtime_constants

static long use_count(void) { return __stop_optbook_runtime_constants - USES; }

void __runtime_const_unpatched(void) { __die("a run-time constant was read before runtime_const_init\n"); }

// The pages stay executable throughout, since this very code may be on one of them.
static void protect_uses(int rights) {
    uintptr_t start = UINTPTR_MAX, end = 0;
    for (long i = 0; i < use_count(); i++) {
        uintptr_t immediate = (uintptr_t)USES[i].immediate;
        if (immediate - 1 < start) start = immediate - 1;
        if (immediate + USES[i].width > end) end = immediate + USES[i].width;
    }
    start &= -(uintptr_t)PAGE;
    if (start < end && __sys_mprotect((void *)start, end - start, rights) < 0)
        __die("run-time constants need code that can be made writable\n");
}

static void write_code(volatile unsigned char *code, const unsigned char *bytes, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) code[i] = bytes[i];
}

// Until it is patched, an instruction holds no value worth reading. So each becomes a call that says so.
// A call that is measured without starting the program runs this too, perhaps more than once.
void __runtime_const_guard(void) {
    static bool is_guarded;
    if (is_guarded) return;
    is_guarded = true;
    protect_uses(READ | WRITE | EXECUTE);
    for (long i = 0; i < use_count(); i++) {
        struct use *use = &USES[i];
        uint32_t distance = (uint32_t)((uintptr_t)use->unpatched - (uintptr_t)(use->immediate + 4));
        use->opcode = use->immediate[-1];
        use->immediate[-1] = CALL_OPCODE;
        write_code(use->immediate, (const unsigned char *)&distance, 4);
    }
    protect_uses(READ | EXECUTE);
}

__attribute__((section(".preinit_array"), used)) static void (*guard_first)(void) = __runtime_const_guard;

void __runtime_const_patch(const void *variable) {
    protect_uses(READ | WRITE | EXECUTE);
    for (long i = 0; i < use_count(); i++) {
        struct use *use = &USES[i];
        if (use->variable != variable) continue;
        if (use->opcode) use->immediate[-1] = (unsigned char)use->opcode;
        use->opcode = 0;
        write_code(use->immediate, use->variable, use->width);
    }
    protect_uses(READ | EXECUTE);
}
