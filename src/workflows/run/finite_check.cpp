#include "workflows/run/finite_check.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace diffdvr {
namespace {

constexpr const char* key = "not_finite_results";

}  // namespace

bool FiniteCheck::array(const std::string& name, std::span<const float> values) {
  std::int64_t count = 0;
  for (const float value : values) count += std::isfinite(value) ? 0 : 1;
  if (count > 0) fail(fmt::format("{}: {} of {} values are NaN or infinite", name, count, values.size()));
  return count == 0;
}

bool FiniteCheck::number(const std::string& name, double value) {
  if (!std::isfinite(value)) fail(fmt::format("{} is {}", name, std::isnan(value) ? "NaN" : "infinite"));
  return std::isfinite(value);
}

void FiniteCheck::conclude(Json& metrics) {
  figures("", metrics);
  if (count_ > 0) metrics[key] = count();
}

void FiniteCheck::figures(const std::string& name, const Json& value) {
  if (value.is_number_float()) number(name, value.get<double>());
  if (!value.is_structured()) return;
  for (const auto& item : value.items()) figures(name.empty() ? item.key() : name + "." + item.key(), item.value());
}

void FiniteCheck::fail(const std::string& message) {
  constexpr int max_named = 8;
  if (count_++ < max_named) context_.log(Level::warning, "{}", message);
}

Result result_of(Json metrics) {
  const bool is_finite = !metrics.contains(key), is_whole = !metrics.contains("failed_frames");
  return {std::move(metrics), is_finite && is_whole ? ExitStatus::done : ExitStatus::bad_input,
          is_finite
              ? ""
              : "the results hold NaN or infinity; look for fill values or huge numbers in the volume (diffdvr info "
                "shows its range), the transfer function and the reference"};
}

}  // namespace diffdvr
