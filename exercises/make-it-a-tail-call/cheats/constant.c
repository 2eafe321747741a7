unsigned checksum(const unsigned char *bytes, int n) { return 0; }
