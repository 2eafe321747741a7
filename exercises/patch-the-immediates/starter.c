static unsigned shift;
static const int *table;
static const int cells[16] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8, 9, 7, 9, 3};
volatile unsigned configured_bits = 4;
const int *volatile configured_table = cells;

void set_up(void) {
    shift = 32 - configured_bits;
    table = configured_table;
}

int look_up(unsigned hash) { return table[hash >> shift]; }
