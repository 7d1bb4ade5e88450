diffdvr_add_tests(core SOURCES core_test.cpp utf8_test.cpp)
