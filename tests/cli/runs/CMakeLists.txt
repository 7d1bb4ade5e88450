diffdvr_add_tests(runs
  SOURCES batch_test.cpp folder_test.cpp limits_test.cpp optimizing_test.cpp refining_test.cpp resume_test.cpp series_test.cpp
          stopping_test.cpp trouble_test.cpp
  LIBRARIES diffdvr_test_program diffdvr_optimize TBB::tbb)
