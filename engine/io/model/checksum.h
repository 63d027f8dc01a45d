/*
 * The checksum of a model file is a sum with a term for each value, which hashes the value into the
 * hash of its place. Neither the order of members nor the spelling of a value changes it.
 */
#ifndef IO_MODEL_CHECKSUM_H
#define IO_MODEL_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

enum { CHECKSUM_DIGITS = 16 };

/* The place of a member, or of an item counted from 0. The root's is 0. */
uint64_t place_of_member(uint64_t object, const char *name);
uint64_t place_of_item(uint64_t array, size_t index);

uint64_t checksum_number(uint64_t place, double number);
uint64_t checksum_text(uint64_t place, const char *text);
/* Any other value goes by its first character. */
uint64_t checksum_other(uint64_t place, char first);
/* The terms of an array's items. */
uint64_t checksum_numbers(uint64_t array, const double *numbers, size_t count);

void checksum_spell(uint64_t sum, char digits[CHECKSUM_DIGITS + 1]);

#endif
