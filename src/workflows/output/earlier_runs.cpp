#include "workflows/output/earlier_runs.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "core/number.hpp"

namespace diffdvr {
namespace {

namespace fs = std::filesystem;

/// A metrics file: the whole's, or a shard's.
struct Record {
  std::optional<Shard> shard;

  std::string name(const std::string& plain) const { return shard ? shard->marked(plain) : plain; }

  /// Empty if it cannot be read.
  Json metrics(const OutputFolder& folder) const {
    const Json json = Json::parse(std::ifstream(folder.path() / name("metrics.json")), nullptr, false);
    return json.is_object() ? json : Json::object();
  }
};

/// Of "metrics.2-of-8.json".
std::optional<Shard> shard_of(const fs::path& name) {
  const std::string mark = name.stem().extension().string();
  const std::size_t of = mark.find("-of-");
  if (of == std::string::npos) return std::nullopt;
  const Shard shard{to_number<int>(mark.substr(1, of - 1)).value_or(0),
                    to_number<int>(mark.substr(of + 4)).value_or(0)};
  return shard.marked("metrics.json") == name ? std::optional(shard) : std::nullopt;
}

std::vector<Record> records_in(const OutputFolder& folder) {
  std::vector<Record> records;
  std::error_code error;
  for (fs::directory_iterator entry(folder.path() / ".", error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    const fs::path name = entry->path().filename();
    if (const auto shard = shard_of(name); shard || name == "metrics.json") records.push_back({shard});
  }
  return records;
}

/// Those that another run of the same command need not replace: numbered images, and a network.
std::set<std::string> optional_results(const Json& metrics) {
  const auto count = [&](const char* key) -> std::int64_t {
    return metrics.value(key, Json()).is_number_integer()
               ? std::min(metrics[key].get<std::uint64_t>(), std::uint64_t{10'000'000})
               : 0;
  };
  const std::int64_t views = count("views"), every = count("snapshot_every"), iterations = count("iterations");
  std::set<std::string> names;
  for (const Json& name : metrics.value("formats", Json())) {
    const auto format = image_format(name.is_string() ? name.get<std::string>() : "");
    for (const Json& frame : metrics.value("frames", Json::array({nullptr}))) {
      const auto number = frame.is_number_integer() ? std::optional(frame.get<int>()) : std::nullopt;
      for (std::int64_t view = 0; format && view < views; ++view) names.insert(view_name(number, view, *format));
    }
  }
  for (std::int64_t done = every; every > 0 && done <= iterations; done += every) names.insert(snapshot_name(done));
  const Json wrt = metrics.value("wrt", Json());
  if (metrics.value("form", Json()) == "neural" || std::count(wrt.begin(), wrt.end(), "weights") > 0)
    names.insert(network_file_name);
  return names;
}

}  // namespace

void remove_outdated_view_lists(const OutputFolder& folder, const Options& options, const std::string& job) {
  for (const Record& record : records_in(folder)) {
    // A shard that runs beside this one may be replacing its list at this moment.
    if (options.shard && record.shard && record.shard->count == options.shard->count &&
        record.shard->index != options.shard->index)
      continue;
    const Json last = record.metrics(folder);
    if (last.value("command", Json()) == "render" && last.value("job", Json()) != job)
      folder.remove(record.name("views.json"));
  }
}

void remove_stale_results(const OutputFolder& folder, const Json& metrics) {
  const Json job = metrics.value("job", Json());
  std::set<Json> seen_jobs{job};  // every shard records the images of the whole
  for (const Record& record : records_in(folder)) {
    const Json last = record.metrics(folder), last_job = last.value("job", Json());
    if (last.value("command", Json()) != metrics["command"]) continue;
    if (last_job.is_null() || seen_jobs.insert(last_job).second) {
      const std::set<std::string> written = optional_results(metrics);
      for (const std::string& name : optional_results(last)) {
        if (!written.contains(name)) folder.remove(name);
      }
    }
    if (!record.shard || last_job == job) continue;
    folder.remove(record.name(metrics["command"] == "render" ? "views.json" : "data.csv"));
    folder.remove(record.name("metrics.json"));
  }
}

}  // namespace diffdvr
