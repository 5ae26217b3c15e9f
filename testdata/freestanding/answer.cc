extern "C" {
#include <part.h>

int answer(void) { return part() + 2; }
}
