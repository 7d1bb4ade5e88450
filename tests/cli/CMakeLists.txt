diffdvr_add_tests(cli SOURCES 
  batch_test.cpp commands_test.cpp init_test.cpp optimizing_test.cpp program.cpp reconstruction_test.cpp
  LIBRARIES diffdvr_scene)
add_dependencies(cli_tests diffdvr)
