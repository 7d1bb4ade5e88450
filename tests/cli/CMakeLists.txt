diffdvr_add_tests(cli SOURCES
  batch_test.cpp commands_test.cpp gpu_test.cpp init_test.cpp limits_test.cpp
  optimizing_test.cpp program.cpp reconstruction_test.cpp
  LIBRARIES diffdvr_render)
add_dependencies(cli_tests diffdvr)
