/* The checksum of a model file: 64-bit FNV-1a of all but the white space between JSON's tokens. */
#ifndef STORE_CHECKSUM_H
#define STORE_CHECKSUM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct checksum {
    uint64_t hash;
    uint64_t before_string; /* the hash up to the newest string, which in a whole file states it */
    bool in_string, escaped;
};

enum { CHECKSUM_DIGITS = 16 };

struct checksum checksum_start(void);
void checksum_add(struct checksum *sum, const char *bytes, size_t size);
void checksum_spell(uint64_t hash, char digits[CHECKSUM_DIGITS + 1]);

#endif
