// Runs series of two lengths through ../rolling_max.mlir, compiled once.

#include "rolling_max.h"

#include <stdio.h>
#include <stdlib.h>

static void print_largest(const float *series, int64_t length) {
  int64_t shape[1];
  if (rolling_max_shapes(length, shape) != 0) {
    puts(paneLastError());
    return;
  }
  float *largest = malloc(shape[0] * sizeof(float));
  if (largest && rolling_max(series, largest, length) == 0)
    for (int64_t i = 0; i < shape[0]; ++i)
      printf("%g%c", largest[i], i + 1 < shape[0] ? ' ' : '\n');
  free(largest);
}

int main(void) {
  const float series[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
  print_largest(series, 3);
  print_largest(series, 10);
  print_largest(series, -1);
  return 0;
}
