// What has been finished in a folder, from which scene and in what time, so that --resume trusts nothing else. Each
// process appends to a hidden file of its own.
#pragma once

#include <fstream>
#include <map>
#include <mutex>

#include "workflows/context.hpp"
#include "workflows/output/output_folder.hpp"

namespace diffdvr {

struct TimeSpent {
  double seconds = 0;
  double work_seconds = 0;  ///< those after loading
};

class Journal {
 public:
  /// Make it when the work starts; `clock` is the whole run's. It reads the others' entries only under --resume.
  Journal(const OutputFolder& folder, const Options& options, const Context& context, const Stopwatch& clock);

  /// What was recorded for `name`, under this fingerprint.
  const std::string* reuse(const std::string& scene, const std::string& name);
  /// Any thread may call this.
  void record(const std::string& scene, const std::string& name, const std::string& value);

  /// Whether all the files are there, with the bytes that this scene gave them.
  bool reuse_files(const std::string& scene, const std::vector<std::string>& names);
  void record_file(const std::string& scene, const std::string& name, std::string_view bytes);

  /// What earlier runs spent on the entries that this one has reused, in all ranks. Every rank must call it.
  TimeSpent earlier_time() const;

 private:
  struct Entry {
    std::string value;
    TimeSpent time;  ///< since the entry before it
  };

  void read(const std::filesystem::path& path);
  const Entry* find(const std::string& scene, const std::string& name) const;

  const Options& options_;
  const Context& context_;
  const Stopwatch& clock_;
  std::filesystem::path folder_, own_path_;
  std::map<std::pair<std::string, std::string>, Entry> entries_;
  TimeSpent reused_;
  double work_start_ = clock_.seconds(), last_record_ = 0;
  std::mutex mutex_;
  std::ofstream own_;
};

}  // namespace diffdvr
