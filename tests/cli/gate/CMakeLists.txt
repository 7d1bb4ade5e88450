diffdvr_add_tests(gate SOURCES compare_test.cpp flags_test.cpp launcher_test.cpp
                  LIBRARIES diffdvr_test_program)
