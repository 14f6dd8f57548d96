// Global memory: allocations, their addresses, and the bounds of accesses.

#include "Simulator/Device/Memory.h"
#include "Simulator/Device/Error.h"

#include <cstring>
#include <utility>

using namespace pane;
using namespace pane::sim;

namespace {

// A device address is a tag that no host address has, a segment's number, and a
// position that is biased so that it may be negative.
constexpr int positionBits = 40;
constexpr int64_t positionBias = int64_t{1} << (positionBits - 1);
constexpr uint64_t firstNumber = 0x5A0000;
constexpr uint64_t segmentCount = 1 << 16;

/// The bytes that can be reached from one address: an allocation, or a view.
struct Segment {
  Allocation *allocation;
  int64_t offset, bytes;
};
Segment segments[segmentCount];
uint64_t openSegments = 0;

uint64_t numberOf(uint64_t address) {
  return (address >> positionBits) - firstNumber;
}

uint64_t open(Segment segment) {
  if (openSegments == segmentCount)
    throw Error{Code::OutOfMemory};
  // Numbers come round as late as possible, so that stale pointers fault.
  static uint64_t number = 0;
  do
    number = (number + 1) % segmentCount;
  while (segments[number].allocation);
  segments[number] = segment;
  ++openSegments;
  return (firstNumber + number) << positionBits | positionBias;
}

void close(uint64_t address) {
  segments[numberOf(address)] = {};
  --openSegments;
}

constexpr const char *freedFault = "is of device memory that was freed";

[[gnu::cold]] Location refuse(std::string &fault, const std::string &reason) {
  fault = reason;
  return {};
}

} // namespace

Allocation::Allocation(int device, int64_t bytes)
    : device(device), bytes(bytes), address(open({this, 0, bytes})) {}

Allocation::~Allocation() {
  end();
  close(address);
  for (auto [part, view] : views)
    close(view);
}

uint64_t Allocation::getView(int64_t offset, int64_t size) {
  if (auto known = views.find({offset, size}); known != views.end())
    return known->second;
  // The rest share the block's bounds, and leave numbers for allocations.
  if (openSegments >= segmentCount / 2)
    return address + offset;
  return views[{offset, size}] = open({this, offset, size});
}

void Allocation::begin() {
  // A graph may allocate again what it has not freed.
  if (!data)
    data = static_cast<char *>(getHugePages().allocate(bytes));
  std::memset(data, poison, bytes);
}

void Allocation::end() {
  if (data)
    getHugePages().deallocate(std::exchange(data, nullptr), bytes);
  wasFreed = true;
}

bool sim::isDeviceAddress(uint64_t address) {
  return numberOf(address) < segmentCount;
}

std::string sim::describeBounds(int64_t offset, int64_t bytes) {
  return "is out of bounds, at offset " + std::to_string(offset) + " of " +
         std::to_string(bytes) + " bytes";
}

Location sim::locate(uint64_t address, int64_t bytes, std::string &fault) {
  if (!isDeviceAddress(address))
    return refuse(fault, "is not of device memory");
  const Segment &segment = segments[numberOf(address)];
  if (!segment.allocation)
    return refuse(fault, freedFault);
  int64_t position = address % (uint64_t{1} << positionBits) - positionBias;
  if (position < 0 || bytes > segment.bytes - position)
    return refuse(fault, describeBounds(position, segment.bytes));
  return {segment.allocation, segment.offset + position};
}

Location sim::locateLive(uint64_t address, int64_t bytes, int device,
                         std::string &fault) {
  Location location = locate(address, bytes, fault);
  const Allocation *block = location.allocation;
  if (block && !block->data)
    return refuse(fault, block->wasFreed
                             ? freedFault
                             : "is of memory that another stream has yet to "
                               "allocate");
  if (block && block->device != device)
    return refuse(fault, "on device " + std::to_string(device) +
                             " is of the memory of device " +
                             std::to_string(block->device));
  return location;
}
