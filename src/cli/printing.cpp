#include "cli/printing.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

#include "workflows/result.hpp"

namespace diffdvr {
namespace {

void print_histogram(const Json& histogram) {
  constexpr double longest_bar = 40, decades = 5;
  const std::vector<double> shares = histogram["shares"];
  const double first = histogram["first"], width = histogram["width"], most = std::ranges::max(shares);
  fmt::print("histogram   the share of the voxels from each value on; the bars are logarithmic\n");
  for (std::size_t i = 0; i < shares.size(); ++i) {
    const double bar = shares[i] > 0 ? std::max(longest_bar * (1 + std::log10(shares[i] / most) / decades), 1.0) : 0;
    fmt::print("{:>14.6g} {:>7.3f}% {}\n", first + width * i, 100 * shares[i], std::string(std::lround(bar), '#'));
  }
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_null()) return "not given";
  if (value.is_boolean()) return value ? "yes" : "no";
  if (value.is_number_float()) return fmt::format("{:.7g}", value.get<double>());
  if (!value.is_array()) return value.dump();
  std::string text;
  for (const Json& each : value) text += (text.empty() ? "" : ", ") + plain_text(each);
  return "(" + text + ")";
}

void print_rows(const std::string& title, const Json& rows) {
  fmt::print("{}\n", title);
  for (const Json& row : rows) {
    for (const Json& cell : row) fmt::print("{}", cell.is_null() ? "" : "  " + plain_text(cell));
    fmt::print("\n");
  }
}

}  // namespace

void print_json(const Json& json) { fmt::print("{}", json_text(json)); }

void print_json_line(const Json& json) { fmt::print("{}\n", one_line(json)); }

void print_link(const Json& metrics) { fmt::print("{}\n", metrics["url"].get<std::string>()); }

void print_info(const Json& metrics) {
  if (metrics.contains("scene")) return print_json(metrics["scene"]);
  // The keys that all commands have come before the volume's, or the mesh's.
  for (auto item = std::next(metrics.find("seconds")); item != metrics.end(); ++item) {
    if (item->is_array() && !item->empty() && item->front().is_object()) {
      print_rows(item.key(), *item);
    } else if (item.key() != "histogram") {
      fmt::print("{:<12}{}\n", item.key(), plain_text(*item));
    }
  }
  if (!metrics.value("histogram", Json()).is_null()) print_histogram(metrics["histogram"]);
}

void print_bench(const Json& metrics) {
  const auto number = [&](const char* key) { return metrics[key].get<double>(); };
  if (metrics.contains("points")) {
    return fmt::print("{:.4g} ms for inference, and {:.4g} ms for a step of training (medians of {})\n",
                      number("inference_ms"), number("training_ms"), number("repeats"));
  }
  fmt::print("{:.4g} ms a pass (median of {}; {:.4g} to {:.4g}), {:.4g} G samples a second\n", number("median_ms"),
             number("repeats"), number("least_ms"), number("greatest_ms"), number("samples_per_second") / 1e9);
}

void print_doctor(const Json& metrics) {
  const auto line = [](std::string_view key, std::string_view text) { fmt::print("{:<11}{}\n", key, text); };
  line("diffdvr", metrics.value("version", ""));
  for (const char* key : {"system", "compiler", "libraries"}) line(key, metrics.value(key, ""));
  for (const auto& [name, state] : metrics["modules"].items()) line(name, state.get<std::string>());
  const auto cuda = [&](const char* key) { return metrics["cuda"].value(key, ""); };
  line("CUDA", cuda("runtime").empty() ? "not built" : cuda("runtime") + ", for " + cuda("architectures"));
  if (!cuda("driver").empty()) line("driver", "supports CUDA " + cuda("driver"));
  for (const Json& each : metrics["devices"]) {
    line(each.value("device", ""), each.value("name", "") + ", " + each.value("free_memory", "") +
                                       " free: test render: " + each.value("test_render", ""));
  }
  if (!cuda("problem").empty()) line("cuda", "none: " + cuda("problem"));
}

}  // namespace diffdvr
