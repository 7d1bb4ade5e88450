#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cluster/cancellation.hpp"
#include "cluster/shard.hpp"
#include "cluster/team.hpp"
#include "io/image/image_file.hpp"
#include "render/devices.hpp"
#include "render/wrt.hpp"

namespace diffdvr {

/// Part of the interface: scripts rely on these numbers.
enum class ExitStatus : std::uint8_t { done = 0, differs = 1, bad_input = 2, machine_failed = 3, stopped = 75 };

struct CompareOptions {
  double tolerance = 0.01, allowed_percent = 0.1;
  std::optional<double> min_psnr, min_ssim;
  std::filesystem::path junit;
  bool update = false;
};

/// What the command line says. A command looks only at the flags that it takes.
struct Options {
  std::string command;
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path output;
  std::vector<std::string> overrides;
  DeviceChoice device;
  int threads = 0;
  std::vector<ImageFormat> formats;         ///< from the least exact to the most; empty if none was asked for
  std::vector<std::string> volume_formats;  ///< endings, without the dot
  bool compress = false;
  bool json = false;
  int verbosity = 0;
  int repeats = 9;
  Wrt wrt;
  Differentiation mode = Differentiation::adjoint;
  bool check = false, force = false;
  std::optional<Shard> shard;
  bool resume = false, mpi = false;
  Team team;                             ///< MPI's ranks, once `main` has started it
  Cancellation* cancellation = nullptr;  ///< the caller's; a command that takes a scene needs one
  CompareOptions compare;
};

}  // namespace diffdvr
