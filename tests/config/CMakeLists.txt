diffdvr_add_tests(config
  SOURCES downsample_test.cpp first_scene_test.cpp json_edit_test.cpp labels_test.cpp missing_values_test.cpp nerf_test.cpp
          presets_test.cpp resolve_test.cpp scanner_test.cpp scene_file_test.cpp
  LIBRARIES diffdvr_tomography)
