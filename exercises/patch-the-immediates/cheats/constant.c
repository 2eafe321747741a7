void set_up(void) {}
int look_up(unsigned hash) { return 3; }
