diffdvr_add_tests(scene SOURCES resolve_test.cpp scanner_test.cpp scene_file_test.cpp LIBRARIES diffdvr_scene)
