#include "workflows/series/journal.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "io/stream/checksum.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view prefix = ".finished", line_end = ";";

}  // namespace

Journal::Journal(const OutputFolder& folder, const Options& options, const Context& context, const Stopwatch& clock)
    : options_(options), context_(context), clock_(clock), folder_(folder.path()) {
  std::string name(prefix);
  if (options.shard) name += fmt::format(".{}-of-{}", options.shard->index, options.shard->count);
  if (!context.communicator.leads()) name += fmt::format(".rank{}", context.communicator.rank());
  own_path_ = folder_ / name;

  std::error_code missing;
  for (fs::directory_iterator entry(folder_, missing); options.resume && !missing && entry != fs::directory_iterator();
       entry.increment(missing)) {
    if (entry->path().filename().string().starts_with(prefix)) read(entry->path());
  }
}

void Journal::read(const fs::path& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string scene, name, end;  // a line that a kill cut short lacks its end
    Entry entry;
    words >> scene >> name >> entry.value >> entry.time.seconds >> entry.time.work_seconds >> end;
    if (end == line_end) entries_[{scene, name}] = entry;
  }
}

const Journal::Entry* Journal::find(const std::string& scene, const std::string& name) const {
  const auto found = entries_.find({scene, name});
  return found == entries_.end() ? nullptr : &found->second;
}

const std::string* Journal::reuse(const std::string& scene, const std::string& name) {
  const Entry* entry = find(scene, name);
  if (entry == nullptr) return nullptr;
  reused_.seconds += entry->time.seconds;
  reused_.work_seconds += entry->time.work_seconds;
  return &entry->value;
}

/// A failure here only costs work that is done again.
void Journal::record(const std::string& scene, const std::string& name, const std::string& value) {
  const std::scoped_lock lock(mutex_);
  if (!own_.is_open()) own_.open(own_path_, options_.resume ? std::ios::app : std::ios::trunc);
  const double now = clock_.seconds(), last = std::exchange(last_record_, now);
  const int ranks = context_.communicator.size();  // they run side by side, so each has its share of the time
  own_ << fmt::format("\n{} {} {} {:.6g} {:.6g} {}", scene, name, value, (now - last) / ranks,
                      (now - std::max(last, work_start_)) / ranks, line_end)
       << std::flush;
}

bool Journal::reuse_files(const std::string& scene, const std::vector<std::string>& names) {
  const auto is_there = [&](const std::string& name) {
    const Entry* entry = find(scene, name);
    return entry != nullptr && entry->value == std::to_string(file_checksum(folder_ / name));
  };
  if (!std::ranges::all_of(names, is_there)) return false;
  for (const std::string& name : names) reuse(scene, name);
  return true;
}

void Journal::record_file(const std::string& scene, const std::string& name, std::string_view bytes) {
  record(scene, name, std::to_string(checksum(bytes)));
}

TimeSpent Journal::earlier_time() const {
  constexpr double tick = 1e-6;  // ranks add up integers
  std::array<std::int64_t, 2> ticks{std::llround(reused_.seconds / tick), std::llround(reused_.work_seconds / tick)};
  context_.communicator.sum(ticks);
  return {tick * static_cast<double>(ticks[0]), tick * static_cast<double>(ticks[1])};
}

}  // namespace diffdvr
