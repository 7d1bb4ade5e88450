// A run that went wrong says so.
#include <gmock/gmock.h>

#include "cli/program.hpp"
#include "optimize/loop.hpp"

namespace diffdvr::test {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not;

using Trouble = Program;

TEST_F(Trouble, ResultsThatAreNotFiniteAreNamedAndFailTheRun) {
  write_scene("a.json", R"({"render": {"mode": "xray"}, "views": {"count": 2},
                            "transfer_function": {"type": "attenuation", "scale": 1e30, "zero": -1e30}})");
  for (const std::string resume : {"", " --resume"}) {
    EXPECT_THAT(fail("render a.json -o o" + resume), AllOf(HasSubstr("o/view_0001.png: "), HasSubstr("NaN or inf")));
    EXPECT_EQ(read_json("o/metrics.json")["not_finite_results"], 2);
  }
  write_scene("b.json", R"({"render": {"mode": "xray"}})");
  EXPECT_THAT(fail("gradient a.json --wrt volume --set reference.scene=b.json"), HasSubstr("loss is "));
}

TEST_F(Trouble, AResultWorseThanItsStartIsWarnedOf) {
  write_scene("truth.json", R"({"views": {"count": 4}, "render": {"step": 2}})");
  succeed("render truth.json -o photos");
  write_scene("a.json", R"({"reference": {"views": "photos/views.json"}, "optimize": {"iterations": 12}})");
  for (const std::string command : {"optimize-tf", "optimize-volume"}) {
    EXPECT_THAT(run(command + " a.json -o o").err, Not(HasSubstr("warning")));
    EXPECT_FALSE(read_json("o/metrics.json").contains("diverged"));
    EXPECT_THAT(run(command + " a.json -o o --set optimize.start=scene --set optimize.learning_rate=30").err,
                HasSubstr("warning: a.json: the result is worse than the start"));
    EXPECT_EQ(read_json("o/metrics.json")["diverged"], true);
  }
}

TEST(Divergence, IsALastingRiseWithinTheLastStage) {
  const auto history_of = [](const std::function<HistoryRow(int)>& row) {
    History history;
    for (int i = 0; i < 200; ++i) history.rows.push_back(row(i));
    return history;
  };
  EXPECT_TRUE(divergence(history_of([](int i) { return HistoryRow{0, i < 40 ? 9.0 : i < 160 ? 0.1 : 1.0}; })));
  EXPECT_FALSE(divergence(history_of([](int i) { return HistoryRow{0, i % 8 == 7 ? 1.0 : 0.001}; })));
  EXPECT_FALSE(divergence(history_of([](int i) { return i < 150 ? HistoryRow{0, 0.1} : HistoryRow{1, 1.0}; })));
  EXPECT_FALSE(divergence(-0.9, -0.89));
  EXPECT_TRUE(divergence(-0.9, -0.2));
}

TEST_F(Trouble, AFileOverTheSizeLimitIsAnErrorAndLeavesNothing) {
  write_scene("a.json");
  const Finished finished = run("render a.json -o o --format npy", "ulimit -f 2;");
  EXPECT_EQ(finished.status, 3);
  EXPECT_THAT(finished.err, HasSubstr("cannot write o/view_0000.npy"));
  EXPECT_FALSE(std::filesystem::exists(folder / "o"));
}

}  // namespace
}  // namespace diffdvr::test
