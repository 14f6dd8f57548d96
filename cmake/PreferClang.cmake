# Picks clang 22 and lld, which build Pane fastest, unless the user names a compiler.

find_program(PANE_CLANG clang-22)
find_program(PANE_CLANGXX clang++-22)
if(PANE_CLANG AND PANE_CLANGXX AND NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_C_COMPILER ${PANE_CLANG})
  set(CMAKE_CXX_COMPILER ${PANE_CLANGXX})
  find_program(PANE_LLD ld.lld-22)
  if(PANE_LLD)
    foreach(kind EXE SHARED MODULE)
      set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
    endforeach()
  endif()
endif()
