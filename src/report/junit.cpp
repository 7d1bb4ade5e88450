#include "report/junit.hpp"

#include <fmt/format.h>

#include "report/markup.hpp"

namespace diffdvr {

std::string junit_xml(const std::string& suite, const std::vector<TestCase>& cases) {
  std::string body;
  int failures = 0, errors = 0;
  for (const TestCase& each : cases) {
    failures += each.failure.empty() ? 0 : 1;
    errors += each.error.empty() ? 0 : 1;
    body += fmt::format(R"(  <testcase classname="{}" name="{}">)", escape(suite), escape(each.name));
    if (!each.failure.empty()) body += fmt::format(R"(<failure message="{}"/>)", escape(each.failure));
    if (!each.error.empty()) body += fmt::format(R"(<error message="{}"/>)", escape(each.error));
    body += fmt::format("<system-out>{}</system-out></testcase>\n", escape(each.output));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="{}" tests="{}" failures="{}" errors="{}">
{}</testsuite></testsuites>
)",
                     escape(suite), cases.size(), failures, errors, body);
}

}  // namespace diffdvr
