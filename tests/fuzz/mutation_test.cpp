// Seeded damage to each parser's samples: whatever the bytes, a file is read or refused with a message.
#include <array>
#include <random>

#include "fuzz/targets.hpp"
#include "support/scratch.hpp"

namespace diffdvr::test {
namespace {

std::string damaged(std::string bytes, std::mt19937& random) {
  constexpr std::array<std::string_view, 12> words{
      "-1",   "0",    "1e308", "1e-320",           "99999999999999999999", "nan",
      "null", "\"\"", "[]",    "\xff\xff\xff\x7f", "\xff\xff\xff\xff",     "\n"};
  const std::size_t at = random() % bytes.size(), length = 1 + random() % 8;
  const std::string_view word = words[random() % words.size()];
  const std::size_t digit = std::min(bytes.find_first_of("0123456789", at), bytes.size());
  switch (random() % 6) {
    case 0: return bytes.erase(at + 1);
    case 1: return bytes.erase(at + 1, length);
    case 2: return bytes.insert(at, bytes.substr(random() % bytes.size(), 4 * length));
    case 3: return bytes.replace(at, word.size(), word);
    case 4: return bytes.replace(digit, bytes.find_first_not_of("0123456789.", digit) - digit, word);
    default: bytes[at] = static_cast<char>(random()); return bytes;
  }
}

class Parser : public testing::TestWithParam<std::size_t> {};

INSTANTIATE_TEST_SUITE_P(, Parser, testing::Range<std::size_t>(0, fuzz_targets().size()),
                         [](const auto& each) { return std::string(fuzz_targets()[each.param].name); });

TEST_P(Parser, TakesItsSamplesAndReadsOrRefusesDamagedOnes) {
  const FuzzTarget& target = fuzz_targets()[GetParam()];
  const Scratch folder;
  const std::vector<std::string> samples = target.samples(folder / target.file_name);
  for (const std::string& sample : samples) EXPECT_TRUE(target.accepts(sample, folder.path())) << sample;

  std::mt19937 random(1);
  int refused = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = samples[round % samples.size()];
    for (int faults = 1 + round % 3; faults > 0; --faults) bytes = damaged(bytes, random);
    ASSERT_NO_THROW(refused += target.accepts(bytes, folder.path()) ? 0 : 1) << testing::PrintToString(bytes);
  }
  EXPECT_GT(refused, 100);
}

}  // namespace
}  // namespace diffdvr::test
