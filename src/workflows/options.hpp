// What a workflow is asked to do: the command line, less what concerns the process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device/devices.hpp"
#include "io/image/image_file.hpp"
#include "render/differentiation.hpp"
#include "workflows/run/shard.hpp"

namespace diffdvr {

struct CompareOptions {
  double tolerance = 0.01, allowed_percent = 0.1;
  std::optional<double> min_psnr, min_ssim;
  std::filesystem::path junit;
  bool update = false;
};

struct CompressOptions {
  double ratio = 30;
  std::filesystem::path config;
  std::optional<int> iterations;
};

/// The numbers from `first` up to but not including `end`.
struct Steps {
  double first = 0, end = 0, step = 1;
};

struct ReconstructOptions {
  std::optional<Steps> rows, axis_columns;
};

struct ServeOptions {
  std::string host = "127.0.0.1";
  std::optional<int> port;
  std::filesystem::path root;
};

/// A workflow looks only at those that it takes.
struct Options {
  std::string command;
  std::vector<std::filesystem::path> inputs;
  std::optional<std::string> scene_text;  ///< stands for the content of the first input
  std::filesystem::path output;
  std::vector<std::string> overrides;
  DeviceChoice device;
  std::vector<ImageFormat> formats;         ///< from the least exact to the most; empty if none was asked for
  std::vector<std::string> volume_formats;  ///< endings, without the dot
  bool compress = false;
  int repeats = 9;
  std::optional<int> points;  ///< at which `bench` times a network alone
  Wrt wrt;
  Differentiation mode = Differentiation::adjoint;
  std::filesystem::path image_gradient;
  bool check = false, force = false, strict = false;
  std::optional<Shard> shard;
  bool resume = false;
  CompareOptions compare;
  CompressOptions compression;
  ReconstructOptions reconstruction;
  ServeOptions serve;
};

}  // namespace diffdvr
