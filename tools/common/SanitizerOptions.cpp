// Linked into each program of a build with sanitizers.

/// The packaged MLIR shares allocators and containers with Pane, but is not
/// instrumented, so it would leave their poison behind.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  return "allow_user_poisoning=0:detect_container_overflow=0:"
         "allocator_may_return_null=1";
}
