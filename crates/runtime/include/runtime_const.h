// Run-time constants: values that are unknown when the program is compiled, but fixed once it has started.
//
//     static unsigned shift;
//     void set_up(unsigned bits) { shift = 32 - bits; runtime_const_init(shift); }
//     unsigned bucket(unsigned hash) { return hash >> runtime_const(shift); }
//
// `runtime_const(shift)` is an immediate inside an instruction, so it costs no memory read. The variable must be a
// global or static integer or pointer of 4 or 8 bytes.
#pragma once

#if __has_builtin(__builtin_runtime_constant) && !defined __optbook_repl__

void __runtime_const_patch(const void *variable);

// The value that the variable had at its last `runtime_const_init`. A read before the first one stops the program.
#define runtime_const(variable) __builtin_runtime_constant(variable)

// Writes the variable's value into every instruction that reads it with `runtime_const`.
#define runtime_const_init(variable) __runtime_const_patch(&(variable))

#else

// Other compilers read the variable from memory. So does the REPL, which compiles code anew after it was patched.
#define runtime_const(variable) (variable)
#define runtime_const_init(variable) ((void)&(variable))

#endif
