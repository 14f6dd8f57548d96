// The check of a call's extents, for compiled programs with `?`.

#include "Runtime/Shapes.h"
#include "ThreadState.h"

#include <algorithm>

using namespace pane;

static const char *findBadExtent(const int64_t *limits,
                                 const int64_t *extents) {
  for (int64_t room = 0; *limits >= 0; ++limits, ++extents) {
    if (*extents < 0)
      return "a size is negative";
    room = (*limits ? *limits : room) / std::max<int64_t>(*extents, 1);
    if (room == 0)
      return "an argument is larger than any memory";
  }
  return nullptr;
}

static std::string fillIn(std::string_view types, const int64_t *extents) {
  std::string text;
  for (char letter : types)
    text += letter == '?' ? std::to_string(*extents++) : std::string(1, letter);
  return text;
}

int32_t paneFindShapes(void (*rule)(const int64_t *, int64_t *),
                       const char *types, const int64_t *limits,
                       const int64_t *extents, int64_t *sizes) {
  paneBeginCall();
  Call &call = *getThreadState().call;
  if (call.status != PaneSuccess)
    return paneEndCall();
  if (const char *reason = findBadExtent(limits, extents))
    paneFail(PaneBadInput, reason);
  else
    rule(extents, sizes);
  if (call.status != PaneSuccess) {
    call.status = PaneBadInput;
    call.message = "the shapes (" + fillIn(types, extents) +
                   ") do not fit the program: " + call.message;
  }
  return paneEndCall();
}
