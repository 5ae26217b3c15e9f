#include <part.h>

const char greeting[] = GREETING;

int part(void) { return 40; }
