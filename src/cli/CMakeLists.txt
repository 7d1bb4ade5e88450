add_library(diffdvr_cli STATIC command_line.cpp flag_words.cpp printing.cpp entry.cpp signals.cpp terminal.cpp)
target_link_libraries(diffdvr_cli PUBLIC diffdvr_workflows PRIVATE diffdvr_serve CLI11::CLI11 spdlog::spdlog TBB::tbb)
diffdvr_runs_once(command_line.cpp flag_words.cpp printing.cpp entry.cpp)
