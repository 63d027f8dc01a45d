/* JSON text, through RapidJSON. Neither call allocates, and neither depends on the locale. */
#ifndef IO_MODEL_JSON_H
#define IO_MODEL_JSON_H

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Told of each part of a document in turn; false stops the parse. Texts end in a NUL. */
struct json_events {
    bool (*number)(void *user, const char *digits, size_t length);
    bool (*text)(void *user, const char *text, size_t length, bool is_name);
    /* Any other part, by its character: one of [ ] { }, or t, f and n for the three words. */
    bool (*mark)(void *user, char mark);
    void *user;
};

struct json_fault {
    const char *cause; /* NULL if the document is sound */
    size_t offset;
};

/* Decodes texts in place. A NUL and three more bytes must follow the document. */
struct json_fault json_parse(char *document, size_t size, const struct json_events *events);

/* Writes the text as a JSON string and a NUL, in at most 6 bytes for each of its own and 3 more.
 * Three bytes must follow the text's own NUL. False if it is not UTF-8. */
bool json_quote(const char *text, char *quoted);

#ifdef __cplusplus
}
#endif
#endif
