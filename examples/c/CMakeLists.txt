# cmake -S examples/c -B build/example -DCMAKE_PREFIX_PATH=<where diffdvr is installed> && cmake --build build/example
cmake_minimum_required(VERSION 3.25)
project(find_camera LANGUAGES C)

find_package(diffdvr REQUIRED)
add_executable(find_camera find_camera.c)
target_link_libraries(find_camera PRIVATE diffdvr::diffdvr)
