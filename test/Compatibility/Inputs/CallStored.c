// Calls a program of abi-1/.

#include <stdint.h>
#include <stdio.h>

int32_t stored(const int32_t *x, int32_t *result);

static int32_t x[512 * 512], result[512];

int main(void) { printf("ran with status %d\n", stored(x, result)); }
