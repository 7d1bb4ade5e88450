add_library(diffdvr_test_scenes STATIC scenes.cpp twin.cpp)
target_link_libraries(diffdvr_test_scenes PUBLIC diffdvr_render PRIVATE diffdvr_test_support)

diffdvr_add_tests(render SOURCES gradient_test.cpp looks_test.cpp render_test.cpp LIBRARIES diffdvr_test_scenes hwy::hwy TBB::tbb)
