#include "store/checksum.h"

#include <inttypes.h>
#include <stdio.h>

struct checksum checksum_start(void) {
    return (struct checksum){.hash = 0xcbf29ce484222325};
}

void checksum_add(struct checksum *sum, const char *bytes, size_t size) {
    struct checksum s = *sum;
    for (size_t i = 0; i < size; i++) {
        unsigned char byte = (unsigned char)bytes[i];
        if (s.in_string) {
            s.in_string = s.escaped || byte != '"';
            s.escaped = !s.escaped && byte == '\\';
        } else if (byte <= ' ') {
            continue;
        } else if (byte == '"') {
            s.before_string = s.hash;
            s.in_string = true;
        }
        s.hash = (s.hash ^ byte) * 0x100000001b3;
    }
    *sum = s;
}

void checksum_spell(uint64_t hash, char digits[CHECKSUM_DIGITS + 1]) {
    snprintf(digits, CHECKSUM_DIGITS + 1, "%016" PRIx64, hash);
}
