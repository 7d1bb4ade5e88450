// Keeps NaN and infinity in a run's results from passing for success. They are still written, so that the user can see
// where they are, and the run ends with an error.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <string>

#include "workflows/context.hpp"
#include "workflows/result.hpp"

namespace diffdvr {

/// Any thread may use it. It names the first few results that fail.
class FiniteCheck {
 public:
  explicit FiniteCheck(const Context& context) : context_(context) {}

  /// Each returns whether the result is finite.
  bool array(const std::string& name, std::span<const float> values);
  bool number(const std::string& name, double value);

  /// Adds what the other ranks have found, where each had its own results.
  void sum_over_ranks() { count_ = context_.communicator.sum(count()); }
  std::int64_t count() const { return count_; }

  /// Checks every number of `metrics` too, and then records there how many results failed, if any did.
  void conclude(Json& metrics);

 private:
  void figures(const std::string& name, const Json& value);
  void fail(const std::string& message);

  const Context& context_;
  std::atomic<std::int64_t> count_ = 0;
};

/// Bad input if the metrics record results that are not finite, or frames that failed.
Result result_of(Json metrics);

}  // namespace diffdvr
