diffdvr_add_tests(init SOURCES fitting_test.cpp init_test.cpp LIBRARIES diffdvr_test_program diffdvr_io)
