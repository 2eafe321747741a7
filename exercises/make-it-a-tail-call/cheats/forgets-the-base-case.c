static unsigned from(const unsigned char *bytes, int n, unsigned hash) {
    if (n == 0)
        return hash;
    return from(bytes + 1, n - 1, hash * 31 + *bytes);
}

unsigned checksum(const unsigned char *bytes, int n) { return from(bytes, n, 0); }
