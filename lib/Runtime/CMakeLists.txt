# What compiled code calls. It needs neither LLVM nor MLIR, and loads GPU drivers when first used.

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)
find_package(Threads REQUIRED)
find_library(PANE_OPENMP_LIBRARY omp HINTS ${LLVM_LIBRARY_DIR} REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pane_runtime SHARED ${sources})
target_include_directories(pane_runtime PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_options(pane_runtime PRIVATE -fno-semantic-interposition -fvisibility-inlines-hidden)
# The stock mlir-runner is given this library alone, and finds OpenMP and libm through it.
target_link_libraries(pane_runtime PRIVATE Boost::context Threads::Threads ${CMAKE_DL_LIBS}
  -Wl,--push-state,--no-as-needed ${PANE_OPENMP_LIBRARY} m -Wl,--pop-state)
