#include "report/junit.hpp"

#include <fmt/format.h>

#include "report/markup.hpp"

namespace diffdvr {
namespace {

/// Some CI systems show the attribute, and others, such as GitLab, only the text.
std::string reason_xml(std::string_view tag, const std::string& reason, const std::string& output) {
  if (reason.empty()) return "";
  return fmt::format(R"(<{0} message="{1}">{1}{2}{3}</{0}>)", tag, escape(reason), output.empty() ? "" : "\n",
                     escape(output));
}

}  // namespace

std::string junit_xml(const std::string& suite, const std::vector<TestCase>& cases) {
  std::string body;
  int failures = 0, errors = 0;
  for (const TestCase& each : cases) {
    failures += each.failure.empty() ? 0 : 1;
    errors += each.error.empty() ? 0 : 1;
    body += fmt::format(R"(  <testcase classname="{}" name="{}">)", escape(suite), escape(each.name));
    body += reason_xml("failure", each.failure, each.output) + reason_xml("error", each.error, each.output);
    body += fmt::format("<system-out>{}</system-out></testcase>\n", escape(each.output));
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites><testsuite name="{}" tests="{}" failures="{}" errors="{}">
{}</testsuite></testsuites>
)",
                     escape(suite), cases.size(), failures, errors, body);
}

}  // namespace diffdvr
