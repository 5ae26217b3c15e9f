/* Prints the pieces of each argument. */
#include <stdio.h>

#include "tinytok.h"

int main(int argc, char **argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: tokenize TEXT...  (working on the %s)\n", tinytok_device());
    return 2;
  }
  for (int i = 1; i < argc; i++) {
    char pieces[4096];
    tinytok_pieces(argv[i], pieces, sizeof pieces);
    puts(pieces);
  }
  return 0;
}
