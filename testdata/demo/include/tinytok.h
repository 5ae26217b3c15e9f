/* tinytok: a WordPiece tokenizer with a small built-in vocabulary. */
#ifndef TINYTOK_H
#define TINYTOK_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes up to `capacity` token ids and returns how many the text has. */
size_t tinytok_encode(const char *text, int *ids, size_t capacity);

/* Returns the piece that an id stands for, or NULL. */
const char *tinytok_piece(int id);

/* Writes the pieces of a text, divided by spaces, as far as they fit in `size` bytes. */
void tinytok_pieces(const char *text, char *joined, size_t size);

/* Returns "gpu" or "cpu": where letter case is folded. */
const char *tinytok_device(void);

#ifdef __cplusplus
}
#endif

#endif
