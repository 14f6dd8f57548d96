# The simulated drivers. They need LLVM, and of Pane only the runtime's headers.

set(Boost_USE_STATIC_LIBS ON)
find_package(Boost REQUIRED CONFIG COMPONENTS context)

add_library(PaneSimulator OBJECT
  Api/Driver.cpp
  Code/Checks.cpp
  Code/Module.cpp
  Device/Accesses.cpp
  Device/Gpu.cpp
  Device/HugePages.cpp
  Device/Launch.cpp
  Device/Memory.cpp
  Device/Races.cpp
  Device/Streams.cpp
  Device/Traffic.cpp)
pane_check_includes(PaneSimulator LINKS pane_runtime)
target_include_directories(PaneSimulator PUBLIC
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(PaneSimulator SYSTEM PUBLIC ${LLVM_INCLUDE_DIRS})
target_compile_options(PaneSimulator PUBLIC -fvisibility=hidden -fvisibility-inlines-hidden)
target_link_libraries(PaneSimulator PUBLIC LLVM Boost::context ${CMAKE_DL_LIBS})
# A real driver may be in the process too, with the same names.
target_link_options(PaneSimulator PUBLIC LINKER:-Bsymbolic LINKER:-z,nodelete)

add_library(pane_sim_cuda SHARED
  Api/Common.cpp
  Api/Cuda.cpp
  Ptx/Conversions.cpp
  Ptx/Floats.cpp
  Ptx/Instruction.cpp
  Ptx/Integers.cpp
  Ptx/Moves.cpp
  Ptx/Ptx.cpp
  Ptx/Rounding.cpp
  Ptx/Syntax.cpp)

add_library(pane_sim_hip SHARED
  Amd/Amdgcn.cpp
  Api/Common.cpp
  Api/Hip.cpp)
target_compile_definitions(pane_sim_hip PRIVATE PANE_SIMULATE_HIP)

set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/sim)
foreach(driver pane_sim_cuda pane_sim_hip)
  target_link_libraries(${driver} PRIVATE PaneSimulator)
  set_target_properties(${driver} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
endforeach()

# Only a link has the real driver's name. Were that the SONAME, then after one use of cuda-sim the
# loader would give the simulator to every library that asks for the real driver.
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK libpane_sim_cuda.so ${folder}/libcuda.so.1 SYMBOLIC)
