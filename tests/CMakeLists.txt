find_package(GTest REQUIRED)
include(GoogleTest)

add_library(diffdvr_test_support INTERFACE)
target_include_directories(diffdvr_test_support INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(diffdvr_test_support INTERFACE diffdvr_core GTest::gmock GTest::gtest_main)

# diffdvr_add_tests(NAME SOURCES file... LIBRARIES target...) builds NAME_tests, which runs in the project's root.
function(diffdvr_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name}_tests ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE diffdvr_test_support ${arg_LIBRARIES})
  # Assertion macros take most of a test's time to compile, and gain nothing from the optimizer.
  target_compile_options(${name}_tests PRIVATE "$<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>")
  gtest_discover_tests(${name}_tests WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" DISCOVERY_MODE PRE_TEST)
endfunction()

add_subdirectory(layout)
add_subdirectory(core)
add_subdirectory(io)
add_subdirectory(scene)
add_subdirectory(config)
add_subdirectory(render)
add_subdirectory(optimize)
add_subdirectory(report)
add_subdirectory(cli)
add_subdirectory(capi)
add_subdirectory(fuzz)
add_subdirectory(toolchain)
if(NOT DIFFDVR_SANITIZE) # under which these whole jobs would take an hour, and Python could not load the library
  add_subdirectory(docs)
  add_subdirectory(python)
endif()
