add_library(diffdvr_neural STATIC
  config/config_section.cpp
  config/encoding_config.cpp
  config/network_config.cpp
  config/training_config.cpp
  files/neural_file.cpp
  files/safetensors.cpp
  files/weights_file.cpp
  hash_grid.cpp
  initial_weights.cpp
  model.cpp
  network.cpp
  nodes.cpp
  trainer.cpp)
target_link_libraries(diffdvr_neural PUBLIC diffdvr_device diffdvr_json PRIVATE OpenEXR::OpenEXR)
diffdvr_runs_once(config/config_section.cpp config/network_config.cpp files/weights_file.cpp)
