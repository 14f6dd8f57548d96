// Calls the pooling layer of ../max_pool.mlir, compiled ahead of time.

#include "max_pool.h"

#include <stdio.h>

static float images[2][56][56][32];
static float pooled[2][28][28][32];

int main(void) {
  for (int row = 0; row < 56; ++row)
    for (int column = 0; column < 56; ++column)
      images[1][row][column][0] = (float)(100 * row + column);

  int status = max_pool((const float *)images, (float *)pooled);
  if (status != 0) {
    fprintf(stderr, "max_pool failed: %s\n", paneLastError());
    return status;
  }
  printf("corners: %g %g\n", pooled[1][0][0][0], pooled[1][27][27][0]);
  return 0;
}
