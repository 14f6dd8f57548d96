// Calls a compiled program once, on Arm. pane-differ runs this under qemu:
//
//   pane-call LIBRARY FILE THREADS GUARD EXTENTS... -- BUFFERS...
//
// A buffer is its number of bytes, or =N to share that of the Nth. FILE holds
// the contents of the unshared ones, before and after. The exit code is the
// status of the call.

#include "Runtime/GuardPages.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Rounds toward zero, and flushes the subnormals of each float type.
static const uint64_t hostileFloatMode = 3 << 22 | 1 << 24 | 1 << 19;

static uint64_t getFloatMode(void) {
  uint64_t mode = 0;
  __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}

static void require(bool holds, const char *problem) {
  if (!holds)
    paneFail(PaneCheckFailed, problem);
}

static int64_t readNumber(const char *text) {
  char *end = NULL;
  int64_t number = strtoll(text, &end, 10);
  require(end > text && !*end, "an argument is no number");
  return number;
}

int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  require(library, dlerror());
  int32_t (*call)(void *const *, const int64_t *) = dlsym(library, "f_packed");
  FILE *file = fopen(argv[2], "r+");
  require(call && file, "the function or the data is missing");
  paneSetThreads(readNumber(argv[3]));
  paneSetGuardPages(readNumber(argv[4]));

  int64_t extents[argc], sizes[argc];
  void *buffers[argc];
  char **word = argv + 5;
  for (int i = 0; strcmp(*word++, "--") != 0; ++i)
    extents[i] = readNumber(word[-1]);
  int count = 0;
  for (; *word; ++word, ++count) {
    bool isShared = **word == '=';
    sizes[count] = isShared ? 0 : readNumber(*word);
    buffers[count] =
        isShared ? buffers[readNumber(*word + 1)] : paneAllocate(sizes[count]);
    require(fread(buffers[count], 1, sizes[count], file) ==
                (size_t)sizes[count],
            "the data is too short");
  }

  __asm__ volatile("msr fpcr, %0" : : "r"(hostileFloatMode));
  uint64_t mode = getFloatMode();
  int32_t status = call(buffers, extents);
  require(getFloatMode() == mode, "the float mode has changed");
  fputs(paneLastError(), stderr);

  require(fseek(file, 0, SEEK_SET) == 0, "the data is no file");
  for (int i = 0; i < count; ++i)
    if (sizes[i] > 0) {
      fwrite(buffers[i], 1, sizes[i], file);
      // This finds a store past the end that has no guard.
      paneFree(buffers[i]);
    }
  require(fclose(file) == 0, "the results cannot be written");
  return status;
}
