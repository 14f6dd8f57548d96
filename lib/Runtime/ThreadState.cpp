// What the runtime keeps for each thread.
//
// A thread_local object would be destroyed before the destructors of static
// objects and of compiled programs run, and those may still make calls.

#include "ThreadState.h"

#include <utility>

#include <pthread.h>

using namespace pane;

static thread_local ThreadState *current;
static pthread_key_t deleteAtThreadExit;

[[gnu::constructor]] static void createKey() {
  pthread_key_create(&deleteAtThreadExit, [](void *state) {
    delete static_cast<ThreadState *>(state);
    current = nullptr;
  });
}

ThreadState &pane::getThreadState() {
  if (!current) {
    current = new ThreadState;
    pthread_setspecific(deleteAtThreadExit, current);
  }
  return *current;
}

FreshThreadState::FreshThreadState()
    : previous(std::exchange(current, &state)) {}

FreshThreadState::~FreshThreadState() { current = previous; }
