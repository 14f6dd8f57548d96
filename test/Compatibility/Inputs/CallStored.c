// Calls an object of abi-1/, with the numbers that ABI 1 gave to the enums.

#include <Runtime/Device.h>
#include <Runtime/Runtime.h>
#include <stdio.h>

int32_t stored(const int32_t *x, int32_t *sums);
extern const int32_t stored_abi_version;

enum { Size = 512, ToDevice = 0, ToHost = 1 };
static int32_t x[Size][Size], sums[Size];

int main(void) {
  for (int row = 0; row < Size; ++row)
    for (int column = 0; column < Size; ++column)
      x[row][column] = row;
#ifdef DEVICE
  paneDeviceSelect((PaneDeviceKind)DEVICE);
  int32_t *input = paneDeviceAllocate(sizeof x);
  int32_t *result = paneDeviceAllocate(sizeof sums);
  paneDeviceCopy(input, x, sizeof x, (PaneCopyKind)ToDevice);
  int32_t status = stored(input, result);
  paneDeviceCopy(sums, result, sizeof sums, (PaneCopyKind)ToHost);
#else
  int32_t status = stored(&x[0][0], sums);
#endif
  printf("fits %d, status %d, sums %d %d %d\n",
         stored_abi_version == paneAbiVersion(), status, sums[0], sums[1],
         sums[Size - 1]);
}
