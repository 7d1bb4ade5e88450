diffdvr_add_tests(runs SOURCES batch_test.cpp limits_test.cpp optimizing_test.cpp LIBRARIES diffdvr_test_program)
