// Time series: their names, their range, and frames that cannot be read.
#include <gmock/gmock.h>

#include "cli/program.hpp"
#include "config/frames.hpp"
#include "io/files.hpp"

namespace diffdvr::test {
namespace {

using testing::Contains, testing::Not;

class TimeSeries : public Program {
 protected:
  void SetUp() override {
    write_scene("a.json", R"({"volume": {"file": "t%d.npy", "synthetic": null, "size": null}, "frames": {"last": 2}})");
  }

  void write_frame(int number, double first, double step) const {
    folder.write(fmt::format("t{}.npy", number), npy("<f4", "(4, 4, 4)", pack(ramp<float>(64, first, step))));
  }
};

TEST_F(TimeSeries, OnlyAGapInANameThatDoesNotExistTakesTheNumber) {
  const auto path_of = [&](const std::string& pattern) {
    return frame_file({folder / pattern}, 7).path.lexically_relative(folder.path()).string();
  };
  folder.write("a%2data/b%2days.npy", "x");
  EXPECT_EQ(frame_file({folder / "a%2data/b%2days.npy"}, 7).frame, 7);
  EXPECT_EQ(path_of("a%2data/b%2days.npy"), "a%2data/b%2days.npy");
  EXPECT_EQ(path_of("a%2data/t%03d.npy"), "a%2data/t007.npy");
  EXPECT_EQ(path_of("step%02d/my%20data.npy"), "step07/my%20data.npy");
  EXPECT_EQ(path_of("t%d_50%.npy"), "t7_50%.npy");
  succeed("render a.json --set frames=null --set volume.synthetic=cube --set volume.size=4 -o my%20data.png");
  EXPECT_THAT(files(), Contains("my%20data.png"));
}

TEST_F(TimeSeries, TakesItsLookFromTheFirstFrameThatIsNotUniform) {
  write_frame(0, 290, 0);
  write_frame(1, 290, 1);
  write_frame(2, 353, -1);
  EXPECT_THAT(run("render a.json -o all").err, Not(HasSubstr("warning")));
  succeed("render a.json -o later --set frames.first=1");
  succeed("render a.json -o shard --shard 0/3");
  EXPECT_EQ(read("all/frame_0002_view_0000.png"), read("later/frame_0002_view_0000.png"));
  EXPECT_EQ(read("all/frame_0000_view_0000.png"), read("shard/frame_0000_view_0000.png"));
  EXPECT_NE(read("all/frame_0001_view_0000.png"), read("all/frame_0002_view_0000.png"));
}

TEST_F(TimeSeries, WarnsOfAFrameFarOutsideTheRange) {
  write_frame(0, 0, 1);
  write_frame(1, 0, 1.25);
  write_frame(2, 0, 10);
  EXPECT_THAT(run("render a.json").err, HasSubstr("warning: frame 2: its values, 0 to 630,"));
  EXPECT_THAT(run("render a.json --set volume.range=[0,63]").err, Not(HasSubstr("warning")));
}

TEST_F(TimeSeries, ListsNoEarlierImageOfAFrameThatFailed) {
  for (int number = 0; number < 3; ++number) write_frame(number, 0, 1);
  succeed("render a.json -o o");
  folder.write("t1.npy", "damaged");
  fail("render a.json -o o --set camera.yaw=40");
  const auto views = read_json("o/views.json")["views"];
  ASSERT_EQ(views.size(), 2);
  EXPECT_EQ(views[1]["image"], "frame_0002_view_0000.png");
}

TEST_F(TimeSeries, FindsItsFirstGoodFramePastManyBadOnes) {
  for (int number = 20; number < 40; ++number) folder.write(fmt::format("t{}.npy", number), "damaged");
  write_frame(40, 0, 1);
  const std::string errors = fail("render a.json -o o --set frames.last=60");
  EXPECT_THAT(errors, AllOf(HasSubstr("not found: t19.npy"), HasSubstr("t39.npy"), HasSubstr("not found: t60.npy")));
  EXPECT_THAT(files("o"), Contains("frame_0040_view_0000.png"));
  EXPECT_EQ(read_json("o/metrics.json")["failed_frames"], 60);
}

TEST_F(TimeSeries, AMistakeInTheSceneIsOneError) {
  for (int number = 0; number < 30; ++number) write_frame(number, 0, 1);
  for (const std::string mistake :
       {"volume.file=u%d.npy", "volume.array=heat", "transfer_function.file=absent.json", "views.count=1000000"}) {
    const std::string errors = fail("render a.json --set frames.last=29 --set " + mistake);
    EXPECT_EQ(std::ranges::count(errors, '\n'), 1) << errors;
  }
  EXPECT_THAT(fail("entropy-sweep a.json --set frames.last=99999"), HasSubstr("over the limit"));
}

}  // namespace
}  // namespace diffdvr::test
