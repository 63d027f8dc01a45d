#include "core/utf8.h"

#include "radial/files.h"

#include <string.h>

/* The bytes of the character at `p`, or 0 if there is no valid one. */
static size_t decode(const unsigned char *p, size_t room, uint32_t *code) {
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    *code = *p;
    if (*p < 0x80)
        return 1;
    size_t more = (*p >= 0xc0) + (*p >= 0xe0) + (*p >= 0xf0);
    if (more == 0 || *p > 0xf4 || room <= more)
        return 0;
    *code &= 0x3fU >> more;
    for (size_t i = 1; i <= more; *code = *code << 6 | (p[i++] & 0x3f))
        if (p[i] >> 6 != 2)
            return 0;
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code < least[more] || *code > 0x10ffff || surrogate ? 0 : more + 1;
}

bool utf8_is_valid(const char *text, size_t length) {
    uint32_t code = 0;
    for (size_t at = 0, size = 0; at < length; at += size) {
        size = decode((const unsigned char *)text + at, length - at, &code);
        if (size == 0 || code == 0)
            return false;
    }
    return true;
}

/* C1 controls, then separators of lines, and the embeddings, overrides and isolates of direction.
 */
static bool drives_terminal(uint32_t code) {
    return (code >= 0x80 && code <= 0x9f) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

size_t radial_printable(char *text, size_t length) {
    size_t kept = 0;
    for (size_t at = 0; at < length;) {
        uint32_t code = 0;
        size_t size = decode((const unsigned char *)text + at, length - at, &code);
        if (size == 0 || drives_terminal(code)) {
            text[kept++] = '?';
        } else if (code < ' ' || code == 0x7f) {
            text[kept++] = ' ';
        } else {
            memmove(text + kept, text + at, size);
            kept += size;
        }
        at += size > 0 ? size : 1;
    }
    return kept;
}

void make_printable(char *text) {
    text[radial_printable(text, strlen(text))] = '\0';
}
