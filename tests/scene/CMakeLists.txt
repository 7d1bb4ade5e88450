diffdvr_add_tests(scene SOURCES cell_shares_test.cpp orientation_test.cpp LIBRARIES diffdvr_scene TBB::tbb)
