// Test results for CI.
#pragma once

#include <string>
#include <vector>

namespace diffdvr {

struct TestCase {
  std::string name;
  std::string failure, error;  ///< it ran and failed, or it could not run; both are empty if it passed
  std::string output;
};

/// The XML that CI systems read test results from.
std::string junit_xml(const std::string& suite, const std::vector<TestCase>& cases);

}  // namespace diffdvr
