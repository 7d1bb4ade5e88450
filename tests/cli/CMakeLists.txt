diffdvr_add_tests(cli SOURCES commands_test.cpp optimizing_test.cpp program.cpp LIBRARIES diffdvr_scene)
add_dependencies(cli_tests diffdvr)
