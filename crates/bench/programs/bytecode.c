// A stack machine that finds long Collatz sequences: a switch in a loop.
#include "common.h"

enum opcode { PUSH, LOAD, STORE, ADD, MULTIPLY, HALVE, ODD, LESS, EQUAL, JUMP, JUMP_IF, HALT };
enum variable { START, VALUE, STEPS, LIMIT, VARIABLES };

struct machine {
    long stack[16], variables[VARIABLES];
    int depth;
    const unsigned char *code;
};

static void push(struct machine *machine, long value) { machine->stack[machine->depth++] = value; }
static long pop(struct machine *machine) { return machine->stack[--machine->depth]; }

long run(struct machine *machine) {
    for (int at = 0;;) {
        long right;
        switch (machine->code[at++]) {
        case PUSH: push(machine, machine->code[at++]); break;
        case LOAD: push(machine, machine->variables[machine->code[at++]]); break;
        case STORE: machine->variables[machine->code[at++]] = pop(machine); break;
        case ADD: right = pop(machine); push(machine, pop(machine) + right); break;
        case MULTIPLY: right = pop(machine); push(machine, pop(machine) * right); break;
        case HALVE: push(machine, pop(machine) / 2); break;
        case ODD: push(machine, pop(machine) % 2 != 0); break;
        case LESS: right = pop(machine); push(machine, pop(machine) < right); break;
        case EQUAL: right = pop(machine); push(machine, pop(machine) == right); break;
        case JUMP: at = machine->code[at]; break;
        case JUMP_IF: at = pop(machine) ? machine->code[at] : at + 1; break;
        case HALT: return machine->variables[STEPS];
        default: return -1;
        }
    }
}

unsigned char collatz[] = {
    /*  0 */ LOAD, START, PUSH, 1, ADD, STORE, START, LOAD, START, STORE, VALUE,
    /* 11 */ LOAD, VALUE, PUSH, 1, EQUAL, JUMP_IF, 49,
    /* 18 */ LOAD, STEPS, PUSH, 1, ADD, STORE, STEPS, LOAD, VALUE, LOAD, VALUE, ODD, JUMP_IF, 37,
    /* 32 */ HALVE, STORE, VALUE, JUMP, 11,
    /* 37 */ PUSH, 3, MULTIPLY, PUSH, 1, ADD, STORE, VALUE, JUMP, 11, HALT, HALT,
    /* 49 */ LOAD, START, LOAD, LIMIT, LESS, JUMP_IF, 0, HALT,
};

int main(void) {
    struct machine machine = {.code = collatz, .variables[LIMIT] = 300 * SCALE};
    printf("%ld\n", run(&machine));
    return 0;
}
