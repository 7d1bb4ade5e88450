add_library(diffdvr_json STATIC
  json_edit.cpp
  json_text.cpp
  key_manual.cpp
  key_overrides.cpp
  key_reader.cpp
  key_writer.cpp
  keys.cpp
  paths.cpp)
target_link_libraries(diffdvr_json PUBLIC diffdvr_io nlohmann_json::nlohmann_json)
diffdvr_runs_once(json_edit.cpp json_text.cpp key_manual.cpp key_overrides.cpp key_reader.cpp key_writer.cpp)
