#pragma once

#include <stddef.h>

// Lowers the ASCII letters of a text on the GPU. Without one it returns false and changes nothing.
bool FoldCaseOnGpu(char *text, size_t size);
