diffdvr_add_tests(layout SOURCES layout_test.cpp)
