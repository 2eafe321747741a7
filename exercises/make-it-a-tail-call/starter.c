unsigned checksum(const unsigned char *bytes, int n) {
    if (n == 0)
        return 7;
    return checksum(bytes, n - 1) * 31 + bytes[n - 1];
}
