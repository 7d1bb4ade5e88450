// The subcommands, each in a file of its name.
#pragma once

#include "cli/options.hpp"

namespace diffdvr {

ExitStatus run_render(const Options& options);
ExitStatus run_entropy_sweep(const Options& options);
ExitStatus run_optimize_camera(const Options& options);
ExitStatus run_optimize_tf(const Options& options);
ExitStatus run_optimize_volume(const Options& options);
ExitStatus run_gradient(const Options& options);
ExitStatus run_compare(const Options& options);
ExitStatus run_convert(const Options& options);
ExitStatus run_info(const Options& options);
ExitStatus run_init(const Options& options);
ExitStatus run_bench(const Options& options);
ExitStatus run_doctor(const Options& options);
ExitStatus run_schema(const Options& options);

}  // namespace diffdvr
