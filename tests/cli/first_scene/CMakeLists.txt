diffdvr_add_tests(init SOURCES init_test.cpp LIBRARIES diffdvr_test_program)
