// Loads a program that never ends, interrupts it, and unloads it, several
// times.

#include <Runtime/Device.h>
#include <Runtime/Runtime.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#define FIND(name) ((__typeof__(&(name)))dlsym(library, #name))

int32_t endless(const int64_t *step, void *result);

static bool stop(void *context) { return true; }

int main(int argc, char **argv) {
  alarm(120);
  static int64_t zero, result[1 << 16];
  for (int threads = 1; threads <= 3; ++threads) {
    void *library = dlopen(argv[1], RTLD_NOW);
    if (!library)
      return puts(dlerror()), 1;
    void *step = &zero, *output = result;
    if (argc > 2) {
      FIND(paneDeviceSelect)(PaneDeviceCudaSim);
      step = FIND(paneDeviceAllocate)(sizeof zero);
      output = FIND(paneDeviceAllocate)(sizeof result);
      FIND(paneDeviceCopy)(step, &zero, sizeof zero, PaneCopyToDevice);
    }
    FIND(paneSetThreads)(threads);
    FIND(paneSetInterruptCheck)(stop, NULL);
    int32_t status = FIND(endless)(step, output);
    printf("%d %s\n", status == PaneInterrupted, FIND(paneLastError)());
    dlclose(library);
  }
}
