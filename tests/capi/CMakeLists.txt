diffdvr_add_tests(capi SOURCES capi_test.cpp LIBRARIES diffdvr_library)
