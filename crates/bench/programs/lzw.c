// LZW compression, with its dictionary in a hash table.
#include "common.h"

enum { LENGTH = 40000, SLOTS = 8192, CODES = 4096 };

static struct {
    int key;
    short code;
} dictionary[SLOTS];

struct writer {
    unsigned char *next;
    unsigned bits;
    int count;
};

static void put_code(struct writer *out, int code) {
    out->bits = out->bits << 12 | code;
    for (out->count += 12; out->count >= 8; out->count -= 8)
        *out->next++ = out->bits >> (out->count - 8);
}

static void compress(const unsigned char *text, int length, struct writer *out) {
    for (int slot = 0; slot < SLOTS; slot++)
        dictionary[slot].key = -1;
    int prefix = text[0], codes = 256;
    for (int i = 1; i < length; i++) {
        int key = prefix << 8 | text[i];
        unsigned slot = key * 2654435761u >> 19;
        while (dictionary[slot].key != -1 && dictionary[slot].key != key)
            slot = (slot + 1) % SLOTS;
        if (dictionary[slot].key == key) {
            prefix = dictionary[slot].code;
            continue;
        }
        put_code(out, prefix);
        if (codes < CODES) {
            dictionary[slot].key = key;
            dictionary[slot].code = codes++;
        }
        prefix = text[i];
    }
    put_code(out, prefix);
}

int main(void) {
    static unsigned char text[LENGTH], packed[2 * LENGTH];
    unsigned checksum = 0;
    for (int round = 0; round < SCALE; round++) {
        for (int i = 0; i < LENGTH; i++)
            text[i] = "eeetta on"[next_random() % 9];
        struct writer out = {packed, 0, 0};
        compress(text, LENGTH, &out);
        for (unsigned char *byte = packed; byte < out.next; byte++)
            checksum = checksum * 31 + *byte;
    }
    printf("%u\n", checksum);
}
