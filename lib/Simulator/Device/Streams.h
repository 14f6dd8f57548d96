// Streams, events and graph capture.
//
// Work is only queued by the call that asks for it. It runs when the host waits
// for it, or for something that must follow it, so a missing wait shows.

#ifndef PANE_SIMULATOR_DEVICE_STREAMS_H
#define PANE_SIMULATOR_DEVICE_STREAMS_H

#include "Simulator/Device/Error.h"
#include "Simulator/Device/Memory.h"

#include <chrono>
#include <functional>
#include <optional>
#include <thread>

namespace pane::sim {

struct Work {
  /// For messages, such as "kernel map_0".
  std::string name;
  std::function<void()> run;
  /// Whether it still runs after a fault, as allocating and freeing do.
  bool isBookkeeping = false;
};

/// A point in time: for each stream, how much of its work lies before it.
using Clock = std::map<Stream *, uint64_t>;
using Graph = std::vector<Work>;

/// The numbers of CUstreamCaptureMode.
enum class CaptureMode { Global, ThreadLocal, Relaxed };

struct Capture {
  CaptureMode mode;
  std::thread::id thread = std::this_thread::get_id();
  bool isValid = true;
  Graph graph = {};
};

struct Event {
  using Time = std::chrono::steady_clock::time_point;

  Clock clock;
  std::shared_ptr<Time> time;
  std::shared_ptr<Capture> capture;
};

class Streams;

struct Stream {
  void enqueue(Work work);
  void record(Event &event);
  void waitFor(const Event &event);
  void beginCapture(CaptureMode mode);
  Graph endCapture();

  Streams &family;
  /// Whether it takes turns with the legacy default stream.
  bool isBlocking;
  std::shared_ptr<Capture> capture = nullptr;
  /// What its next work follows.
  Clock clock = {};
  std::deque<std::pair<Work, Clock>> queue = {};
  uint64_t done = 0;
};

/// The streams of one device.
class Streams {
public:
  Streams() { create(/*isBlocking=*/true); }

  Stream &create(bool isBlocking) {
    return members.emplace_back(*this, isBlocking);
  }
  Stream &getLegacy() { return members.front(); }
  Clock getClock() const;

  /// The host waits until `clock`. Throws the first fault since the last wait.
  void await(const Clock &clock);
  /// Refuses a wait for `stream`, if capture forbids it.
  void checkWait(Stream &stream);
  /// Refuses a call that is not ordered by a stream, if capture forbids it.
  void checkUnorderedCall();

private:
  friend struct Stream;

  void followDefaultStream(Stream &stream);
  static void runUntil(Stream &stream, uint64_t position);

  /// Clocks name them, so destroyed streams stay.
  std::deque<Stream> members;
  std::optional<Error> fault;
};

/// Whether waiting until `clock` would run anything.
bool isPending(const Clock &clock);

/// Sets which captures restrict this thread's calls, and gives the mode before.
CaptureMode exchangeCaptureMode(CaptureMode mode);

/// Notes that the running work touches `span`. Throws if work of another stream
/// has touched it too, one of the two stores, and neither waits for the other.
void recordUse(Allocation &block, Span span, bool isStore);

} // namespace pane::sim

#endif // PANE_SIMULATOR_DEVICE_STREAMS_H
