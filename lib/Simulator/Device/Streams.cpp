// Streams, events and graph capture.

#include "Simulator/Device/Streams.h"

#include <utility>

using namespace pane;
using namespace pane::sim;

namespace {

/// Past this, a call first runs the oldest work, as a real one would block.
constexpr size_t longestQueue = 1024;
/// Each is compared with every new one.
constexpr size_t mostUsesRemembered = 64;

struct RunningWork {
  Stream *stream;
  const Work *work;
  const Clock *follows;
} running;

thread_local CaptureMode threadMode = CaptureMode::Global;

/// All that the host has waited for, which all later work follows.
Clock &getHostClock() {
  static auto &clock = *new Clock;
  return clock;
}

void advance(Clock &clock, const Clock &other) {
  for (auto [stream, position] : other)
    clock[stream] = std::max(clock[stream], position);
}

[[noreturn]] void invalidate(Capture &capture, Code code, const char *reason) {
  capture.isValid = false;
  throw Error{code, reason};
}

} // namespace

void Stream::enqueue(Work work) {
  if (capture && !capture->isValid)
    throw Error{Code::CaptureInvalidated};
  if (capture)
    return capture->graph.push_back(std::move(work));
  family.followDefaultStream(*this);
  advance(clock, getHostClock());
  queue.emplace_back(std::move(work), clock);
  clock[this] = done + queue.size();
  if (queue.size() > longestQueue)
    Streams::runUntil(*this, done + 1);
}

void Stream::record(Event &event) {
  auto time = std::make_shared<Event::Time>();
  enqueue({"an event", [time] { *time = std::chrono::steady_clock::now(); }});
  event = {capture ? Clock() : clock, time, capture};
}

void Stream::waitFor(const Event &event) {
  // A graph replays in the order of capture, which honours every such wait.
  if (event.capture && !capture &&
      std::ranges::count(family.members, event.capture, &Stream::capture) != 0)
    capture = event.capture;
  advance(clock, event.clock);
}

void Stream::beginCapture(CaptureMode mode) {
  if (this == &family.getLegacy())
    throw Error{Code::CaptureUnsupported, "the default stream cannot capture"};
  if (capture)
    throw Error{Code::IllegalState, "the stream is capturing already"};
  capture = std::make_shared<Capture>(mode);
}

Graph Stream::endCapture() {
  std::shared_ptr<Capture> ended = capture;
  if (!ended)
    throw Error{Code::IllegalState, "the stream is not capturing"};
  for (Stream &stream : family.members)
    if (stream.capture == ended)
      stream.capture.reset();
  if (!ended->isValid)
    throw Error{Code::CaptureInvalidated};
  return std::move(ended->graph);
}

void Streams::followDefaultStream(Stream &stream) {
  if (&stream != &getLegacy()) {
    if (stream.isBlocking)
      advance(stream.clock, getLegacy().clock);
    return;
  }
  for (Stream &other : members) {
    if (other.isBlocking && other.capture)
      invalidate(*other.capture, Code::CaptureImplicit,
                 "the default stream would wait for a stream that captures");
    if (other.isBlocking)
      advance(stream.clock, other.clock);
  }
}

void Streams::runUntil(Stream &stream, uint64_t position) {
  std::optional<Error> &fault = stream.family.fault;
  while (stream.done < position) {
    auto &[work, follows] = stream.queue.front();
    for (auto [other, before] : follows)
      runUntil(*other, before);
    running = {&stream, &work, &follows};
    try {
      if (!fault || work.isBookkeeping)
        work.run();
    } catch (const Error &error) {
      fault = fault.value_or(error);
    }
    stream.queue.pop_front();
    ++stream.done;
  }
}

Clock Streams::getClock() const {
  Clock clock;
  for (const Stream &stream : members)
    advance(clock, stream.clock);
  return clock;
}

void Streams::await(const Clock &clock) {
  auto reach = [](const Clock &goal) {
    for (auto [stream, position] : goal)
      runUntil(*stream, position);
    advance(getHostClock(), goal);
  };
  reach(clock);
  if (!fault)
    return;
  // A real context would be lost. Here the queued work is, and the rest lives.
  reach(getClock());
  throw Error(*std::exchange(fault, std::nullopt));
}

void Streams::checkWait(Stream &stream) {
  if (stream.capture)
    invalidate(*stream.capture, Code::CaptureUnsupported,
               "the host cannot wait for a stream that captures");
  checkUnorderedCall();
  if (&stream == &getLegacy())
    followDefaultStream(stream);
}

void Streams::checkUnorderedCall() {
  if (threadMode == CaptureMode::Relaxed)
    return;
  for (Stream &stream : members) {
    Capture *capture = stream.capture.get();
    if (capture && capture->mode != CaptureMode::Relaxed &&
        (capture->thread == std::this_thread::get_id() ||
         (capture->mode == CaptureMode::Global &&
          threadMode == CaptureMode::Global)))
      invalidate(*capture, Code::CaptureUnsupported,
                 "this call is not allowed while a stream captures");
  }
}

bool sim::isPending(const Clock &clock) {
  return std::ranges::any_of(
      clock, [](auto entry) { return entry.first->done < entry.second; });
}

CaptureMode sim::exchangeCaptureMode(CaptureMode mode) {
  return std::exchange(threadMode, mode);
}

void sim::recordUse(Allocation &block, Span span, bool isStore) {
  if (span.isEmpty())
    return;
  auto isOrdered = [](const Allocation::Use &use) {
    auto known = running.follows->find(use.stream);
    return use.stream == running.stream ||
           (known != running.follows->end() && use.position < known->second);
  };
  for (const Allocation::Use &use : block.uses)
    if ((isStore || use.isStore) && use.span.overlaps(span) && !isOrdered(use))
      throwFault(running.work->name + " races with " + use.work +
                 " on another stream, at offset " +
                 std::to_string(std::max(span.begin, use.span.begin)) + " of " +
                 std::to_string(block.bytes) +
                 " bytes: neither waits for the other");
  if (block.uses.size() == mostUsesRemembered)
    block.uses.pop_front();
  block.uses.push_back({running.stream, running.stream->done,
                        running.work->name, span, isStore});
}
