// What goes to standard output for people, made from a command's metrics.
#pragma once

#include "io/json/json_text.hpp"

namespace diffdvr {

void print_json(const Json& json);
/// For a reader that cannot wait for the end of the output.
void print_json_line(const Json& json);
void print_link(const Json& metrics);
void print_info(const Json& metrics);
void print_bench(const Json& metrics);
void print_doctor(const Json& metrics);

}  // namespace diffdvr
