# What compiled code calls. It needs neither LLVM nor MLIR, and loads GPU drivers when first used.

find_package(Threads REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)

add_library(pane_runtime SHARED
  Call.cpp
  ControlGroups.cpp
  GuardedBlocks.cpp
  Math.cpp
  Memory.cpp
  Processor.cpp
  Shapes.cpp
  ThreadState.cpp
  GPU/Device.cpp
  GPU/Driver.cpp
  GPU/Gpu.cpp
  GPU/Programs.cpp
  Threads/BorrowedPool.cpp
  Threads/Cores.cpp
  Threads/Futex.cpp
  Threads/Job.cpp
  Threads/Pool.cpp
  Threads/StartThread.cpp
  Threads/Tasks.cpp)
pane_check_includes(pane_runtime)
target_include_directories(pane_runtime PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_options(pane_runtime PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
# The stock mlir-runner is given this library alone, and finds libm through it.
target_link_libraries(pane_runtime PRIVATE ${SLEEF_LIBRARY} Threads::Threads ${CMAKE_DL_LIBS}
  -Wl,--push-state,--no-as-needed m -Wl,--pop-state)
# Workers, and tasks left in a host's pool, may run its code after a dlclose.
target_link_options(pane_runtime PRIVATE LINKER:-z,nodelete)

set(header ${PROJECT_SOURCE_DIR}/include/Runtime/Runtime.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(STRINGS ${header} definition REGEX "^#define PANE_ABI_VERSION ")
string(REGEX MATCH "[0-9]+" abi_version "${definition}")
set_target_properties(pane_runtime PROPERTIES SOVERSION ${abi_version})
