#include <stdio.h>
#include <string.h>

#include "tinytok.h"

static int differs(const char *text, const char *expected) {
  char pieces[256];
  tinytok_pieces(text, pieces, sizeof pieces);
  if (strcmp(pieces, expected) == 0) return 0;
  printf("\"%s\" gave \"%s\", not \"%s\"\n", text, pieces, expected);
  return 1;
}

int main(void) {
  int failures = differs("Hello, WORLD!", "hello , world !") + differs("tokenization zebra", "token ##iz ##ation [UNK]") +
                 differs("builders building", "build ##er ##s build ##ing") + differs("", "");
  int first;
  if (tinytok_encode("hello world", &first, 1) != 2 || strcmp(tinytok_piece(first), "hello") != 0) {
    puts("a short buffer gave the wrong count or id");
    failures++;
  }
  return failures;
}
