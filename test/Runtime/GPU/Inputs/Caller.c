// Calls a compiled program on its own stream.

#include "Runtime/Device.h"
#include "Runtime/Runtime.h"
#include "halve.h"

#include <stdio.h>

int main(void) {
  paneDeviceSelect(PaneDeviceCuda);
  paneDeviceSetStream((void *)42);
  float *x = paneDeviceAllocate(512);
  void *y = paneDeviceAllocate(128);
  paneDeviceStartTimer();
  fprintf(stderr, "status %d\n", halve(x, y));
  fprintf(stderr, "%g ms\n", paneDeviceStopTimer());
  int status = halve(x + 1, y);
  fprintf(stderr, "status %d: %s\n", status, paneLastError());
}
