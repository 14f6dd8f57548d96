# cmake -S examples/c -B build-example -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-example

cmake_minimum_required(VERSION 3.25)
project(PaneExample C)

find_package(Pane REQUIRED)
pane_add_program(max_pool ../max_pool.mlir)

add_executable(pool pool.c)
target_link_libraries(pool PRIVATE max_pool)

pane_add_program(rolling_max ../rolling_max.mlir)

add_executable(rolling rolling.c)
target_link_libraries(rolling PRIVATE rolling_max)
