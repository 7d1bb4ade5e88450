#include <gmock/gmock.h>

#include <sstream>

#include "cli/program.hpp"

namespace diffdvr::test {
namespace {

using testing::AllOf, testing::HasSubstr;

class NumericFlags : public Program {
 protected:
  /// As the help lists them, so that a new flag is tested too.
  std::vector<std::string> flags_of(const std::string& command) const {
    std::istringstream help(succeed(command + " --help"));
    std::vector<std::string> flags;
    for (std::string before, word; help >> word; before = word) {
      const std::string type = word.substr(0, word.find_first_of(":="));
      if (before.starts_with("--") && std::set<std::string>{"INT", "UINT", "FLOAT", "N", "I/N"}.contains(type))
        flags.push_back(before);
    }
    return flags;
  }
};

TEST_F(NumericFlags, RefuseWhatIsNoFiniteNumber) {
  std::set<std::string> seen;
  for (const std::string line :
       {"render a", "entropy-sweep a", "optimize-camera a", "optimize-tf a", "optimize-volume a", "gradient a --wrt tf",
        "compare a b", "convert a b", "info a", "init a", "bench a", "doctor"}) {
    for (const std::string& flag : flags_of(line.substr(0, line.find(' ')))) {
      seen.insert(flag);
      for (const char* value : {"nan", "inf", "-inf", "1e999", ""}) {
        EXPECT_THAT(fail(fmt::format("{} {} '{}'", line, flag, value)), HasSubstr(flag)) << line << " " << value;
      }
    }
  }
  EXPECT_THAT(seen, testing::IsSupersetOf({"--threads", "--repeats", "--frame", "--shard", "--tolerance",
                                           "--allowed-percent", "--min-psnr", "--min-ssim"}));
}

TEST_F(NumericFlags, SayWhatWouldDoAndTakeTheirBounds) {
  EXPECT_THAT(fail("compare a b --allowed-percent 101"), AllOf(HasSubstr(R"("101")"), HasSubstr("from 0 to 100")));
  write_scene("a.json");
  succeed("render a.json -o a.png");
  succeed("compare a.png a.png --tolerance 0 --allowed-percent 1e2 --min-psnr=-3 --min-ssim 1");
}

TEST_F(NumericFlags, SetRefusesThemToo) {
  write_scene("a.json");
  for (const char* value : {"nan", "NaN", "inf", "Infinity", "1e999", ""})
    EXPECT_THAT(fail(fmt::format("render a.json --set camera.yaw={}", value)), HasSubstr("camera.yaw")) << value;
}

}  // namespace
}  // namespace diffdvr::test
