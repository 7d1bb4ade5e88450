#pragma once

#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "support/scratch.hpp"

namespace diffdvr::test {

struct Finished {
  int status;
  std::string out, err;
};

/// Runs the executable that lies beside the tests, in a scratch folder.
class Program : public testing::Test {
 protected:
  /// `arguments` are words of a shell, and so is what comes `before` the executable.
  Finished run(const std::string& arguments, const std::string& before = "") const;
  /// Standard output of a run that must succeed.
  std::string succeed(const std::string& arguments) const;
  /// Standard error of a run that must end with `status`.
  std::string fail(const std::string& arguments, int status = 2) const;

  std::string read(const std::filesystem::path& name) const;
  nlohmann::json read_json(const std::filesystem::path& name) const { return nlohmann::json::parse(read(name)); }
  /// Every file below that is not hidden, relative to `name`.
  std::set<std::string> files(const std::filesystem::path& name = ".") const;

  /// A small scene of a synthetic volume, with `changes` merged in.
  void write_scene(const std::filesystem::path& name, const std::string& changes = "{}") const;

  /// A file of the project, quoted for the shell.
  static std::string project(const std::filesystem::path& name);

  Scratch folder;
};

}  // namespace diffdvr::test
