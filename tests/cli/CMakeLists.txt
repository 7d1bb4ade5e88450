add_library(diffdvr_test_program STATIC program.cpp)
target_link_libraries(diffdvr_test_program PUBLIC diffdvr_loss diffdvr_test_support)
target_compile_options(diffdvr_test_program PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>")
add_dependencies(diffdvr_test_program diffdvr)

diffdvr_add_tests(cli SOURCES commands_test.cpp gpu_test.cpp reconstruction_test.cpp LIBRARIES diffdvr_test_program)
add_subdirectory(first_scene)
add_subdirectory(runs)
add_subdirectory(gate)
