#include <emscripten.h>

#include "tinytok.h"

/* The result is valid until the next call. */
EMSCRIPTEN_KEEPALIVE const char *pieces(const char *text) {
  static char joined[4096];
  tinytok_pieces(text, joined, sizeof joined);
  return joined;
}
