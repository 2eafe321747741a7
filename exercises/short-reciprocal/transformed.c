unsigned third(unsigned x) { return x * 21846 >> 16; }
