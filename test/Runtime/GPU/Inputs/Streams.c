// Frees device memory and unloads a program, as a caller with several streams.

#include "Runtime/Device.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

int cuCtxGetCurrent(void **context);
int cuCtxSetCurrent(void *context);

static void *useOwnStream(void *unused) {
  paneDeviceSelect(PaneDeviceCuda);
  paneDeviceSetStream((void *)2); // CU_STREAM_PER_THREAD
  void *block = paneDeviceAllocate(512);
  paneDeviceFree(block);
  return block;
}

static void report(const char *label, bool isSame) {
  fprintf(stderr, "%s: %s\n", label, isSame ? "reused" : "fresh");
}

int main(void) {
  void *first = useOwnStream(NULL), *other = NULL;
  report("one stream", useOwnStream(NULL) == first);
  pthread_t thread;
  pthread_create(&thread, NULL, useOwnStream, NULL);
  pthread_join(thread, &other);
  report("two threads' own streams", other == first);

  void *program = dlopen("./lookup.so", RTLD_NOW);
  int (*lookup)(void *, void *) = dlsym(program, "lookup");
  lookup(paneDeviceAllocate(16), paneDeviceAllocate(16));
  void *context = NULL;
  cuCtxSetCurrent(&context);
  fprintf(stderr, "unloading\n");
  dlclose(program);
  cuCtxGetCurrent(&context);
  fprintf(stderr, "context %s\n", context == &context ? "kept" : "lost");
}
