#include <gmock/gmock.h>

#include <cmath>

#include "cli/program.hpp"
#include "io/image/image_file.hpp"
#include "io/volume/npy/npy.hpp"

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf, testing::Contains, testing::HasSubstr, testing::Not;

class Batch : public Program {
 protected:
  void SetUp() override { write_scene("a.json", R"({"views": {"type": "fibonacci", "count": 7}})"); }

  void expect_same(const std::string& a, const std::string& b, const std::string& start) const {
    int count = 0;
    for (const std::string& name : files(a)) {
      if (!name.starts_with(start)) continue;
      EXPECT_TRUE(read(fs::path(a) / name) == read(fs::path(b) / name)) << b << "/" << name;
      ++count;
    }
    EXPECT_GT(count, 0);
  }

  /// Starts `arguments`, and sends the signal once `file` is there. Returns the exit status.
  int interrupt(const std::string& arguments, const std::string& file, const std::string& signal) const {
    return run(fmt::format(
                   "{} & job=$!; while [ ! -e {} ] && kill -0 $job; do sleep 0.002; done; kill -{} $job; wait $job",
                   arguments, file, signal))
        .status;
  }

  void write_series() const {
    std::vector<float> all;
    for (int frame = 0; frame < 4; ++frame) {
      std::vector<float> values(125);
      for (std::size_t i = 0; i < values.size(); ++i)
        values[i] = static_cast<float>(i % 7) / static_cast<float>(frame + 1);
      write_npy(folder / fmt::format("t{:02}.npy", frame), values, {5, 5, 5});
      all.insert(all.end(), values.begin(), values.end());
    }
    write_npy(folder / "all.npy", all, {4, 5, 5, 5});
    folder.write("s.json",
                 R"({"volume": {"file": "t%02d.npy"}, "frames": {"last": 3}, "views": {"type": "orbit", "count": 2},
                               "transfer_function": {"type": "identity"}, "render": {"width": 12, "height": 12}})");
  }
};

TEST_F(Batch, ShardsTogetherEqualTheWhole) {
  for (const std::string command : {"render", "entropy-sweep"}) {
    succeed(command + " a.json --format npy -o whole");
    for (int i = 0; i < 9; ++i) succeed(fmt::format("{} a.json --format npy -o parts --shard {}/9", command, i));
    expect_same("whole", "parts", "view_");
    EXPECT_THAT(files("parts"), Contains("metrics.8-of-9.json"));
    succeed(command + " a.json --format npy -o parts --resume");
    expect_same("whole", "parts", command == "render" ? "views.json" : "data.csv");
  }
  EXPECT_THAT(fail("render a.json --shard 3/3"), HasSubstr("from 0"));
}

TEST_F(Batch, ResumeSkipsOnlyImagesThatThisSceneFinished) {
  const auto skipped = [&](const std::string& more) {
    return json::parse(succeed("render a.json -o o --resume --json " + more))["skipped"];
  };
  EXPECT_EQ(skipped("--shard 0/2"), 0);
  EXPECT_EQ(skipped(""), 4);
  const std::string good = read("o/view_0002.png");
  folder.write("o/view_0002.png", good.substr(0, 50));
  fs::remove(folder / "o/view_0003.png");
  EXPECT_EQ(skipped(""), 5);
  EXPECT_EQ(skipped("--set camera.roll=5 --shard 0/2"), 0);
  EXPECT_EQ(skipped(""), 3);
  EXPECT_EQ(read("o/view_0002.png"), good);
}

TEST_F(Batch, SeriesHasOneRangeAndGoesOnPastABadFrame) {
  write_series();
  succeed("render s.json -o files --format npy");
  succeed("render s.json -o axis --format npy --set volume.file=all.npy");
  expect_same("files", "axis", "frame_");
  succeed("render s.json -o shard --format npy --shard 1/2");
  expect_same("shard", "files", "frame_");
  EXPECT_THAT(files("shard"), AllOf(Contains("frame_0002_view_0000.npy"), Not(Contains("frame_0001_view_0001.npy"))));
  succeed(
      "render s.json -o alone.npy --set frames=null --set views=null --set volume.file=t03.npy --set "
      "volume.range=[0,6]");
  EXPECT_EQ(read("alone.npy"), read("files/frame_0003_view_0000.npy"));

  fs::remove(folder / "t01.npy");
  EXPECT_THAT(fail("render s.json -o gap"), HasSubstr("not found: t01.npy"));
  EXPECT_THAT(files("gap"), Contains("frame_0003_view_0001.png"));
  fail("entropy-sweep s.json -o sweep");
  EXPECT_THAT(read("sweep/data.csv"), AllOf(HasSubstr("entropy,frame\n"), HasSubstr(",3\n"), Not(HasSubstr(",1\n"))));
}

TEST_F(Batch, EveryOptimizerResumesToTheSameBits) {
  succeed("render a.json --set views=null --set camera.yaw=9 -o photo.exr");
  const std::vector<std::array<std::string, 2>> jobs{
      {"optimize-volume a.json", "TERM"},
      {"optimize-volume a.json --set transfer_function.type=identity", "KILL"},
      {"optimize-tf a.json", "USR1"},
      {"optimize-camera a.json --set optimize.iterations=300", "TERM"},
      {"optimize-camera a.json --set reference.image=photo.exr", "KILL"}};
  for (const auto& [job, signal] : jobs) {
    for (const char* name : {"whole", "cut"}) fs::remove_all(folder / name);
    succeed(job + " -o whole");
    const std::string stopping =
        job + " -o cut --resume --set optimize.checkpoint_seconds=0 --set optimize.snapshot_every=90";
    EXPECT_EQ(interrupt(stopping, "cut/snapshot_0090.png", signal), signal == "KILL" ? 137 : 75) << job;
    EXPECT_GE(json::parse(succeed(job + " -o cut --resume --json --threads 3"))["resumed_from"], 89) << job;
    expect_same("whole", "cut", "history.csv");
    expect_same("whole", "cut", job.starts_with("optimize-volume") ? "volume.npy" : "scene.json");
  }
}

TEST_F(Batch, DamagedOrForeignCheckpointIsRefusedAndAFullDiskKeepsTheLast) {
  const std::string job = "optimize-volume a.json -o o --set optimize.iterations=5 --set optimize.checkpoint_seconds=0";
  succeed(job);
  std::string good = read("o/checkpoint");
  const std::string result = read("o/volume.npy");
  EXPECT_THAT(fail(job + " --resume --set render.step=0.4"), HasSubstr("`render.step` changed"));
  EXPECT_EQ(run(job, "ulimit -f 8;").status, 3);
  EXPECT_TRUE(read("o/checkpoint.previous") == good);
  EXPECT_TRUE(read("o/volume.npy") == result);
  EXPECT_THAT(files("o"), Not(Contains("checkpoint")));
  folder.write("o/checkpoint", good.substr(0, good.size() - 9));
  EXPECT_THAT(fail(job + " --resume"), HasSubstr("truncated"));
  good[good.size() / 2] ^= 1;
  folder.write("o/checkpoint", good);
  EXPECT_THAT(fail(job + " --resume"), HasSubstr("damaged"));
  succeed("optimize-volume a.json -o o --set optimize.iterations=5");
  EXPECT_TRUE(read("o/checkpoint.previous") == good);
  succeed(job + " --resume");
}

TEST_F(Batch, ThreadsFollowTheSchedulersAllocation) {
  EXPECT_THAT(run("render a.json --device cpu", "SLURM_CPUS_PER_TASK=1").err, HasSubstr(", 1 thread\n"));
}

class Ranks : public Batch {
 protected:
  void SetUp() override {
    Batch::SetUp();
    if (run("--version", mpirun(1)).status != 0 ||
        run("render a.json --mpi -o probe", mpirun(1)).err.find("lacks its mpi module") != std::string::npos) {
      GTEST_SKIP() << "no Open MPI, or a build without its module";
    }
  }

  /// Open MPI leaks in plugins that it has unloaded by the end, so no suppression can name them.
  static std::string mpirun(int ranks) {
    return fmt::format(
        "ASAN_OPTIONS=detect_leaks=0 "
        "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --timeout 300 -n {}",
        ranks);
  }
};

TEST_F(Ranks, GiveTheBitsOfOneProcess) {
  const std::string size = " --set render.width=40 --set render.height=40 --set optimize.iterations=12";
  const std::vector<std::array<std::string, 2>> jobs{{"render a.json --format npy", "view"},
                                                     {"entropy-sweep a.json", "data.csv"},
                                                     {"optimize-volume a.json", "volume.npy"},
                                                     {"optimize-tf a.json", "scene.json"},
                                                     {"gradient a.json --wrt camera,step", "gradient_"}};
  for (const auto& [job, result] : jobs) {
    succeed(job + size + " -o one");
    for (const int ranks : {2, 3}) {
      const Finished finished = run(fmt::format("{}{} -o many{} --mpi --json", job, size, ranks), mpirun(ranks));
      ASSERT_EQ(finished.status, 0) << finished.err;
      EXPECT_TRUE(json::accept(finished.out));
      expect_same("one", fmt::format("many{}", ranks), result);
    }
  }
}

TEST_F(Ranks, OneThatFailsEndsTheJob) {
  folder.write("o/view_0006.png/in the way", "");
  const Finished finished = run("render a.json -o o --mpi", mpirun(2));
  EXPECT_EQ(finished.status, 2);
  EXPECT_THAT(finished.err, HasSubstr("view_0006.png"));
}

using Compare = Batch;

TEST_F(Compare, TellsDiffersFromCouldNotRun) {
  succeed("render a.json -o old --format png");
  succeed("render a.json -o new --format exr");
  succeed("compare new old --min-psnr 50 --min-ssim 0.99");
  fail("compare new old --min-psnr 90", 1);

  Image image = read_image(folder / "new/view_0001.exr").image;
  image.at(5, 7)[1] += 0.25F;
  write_image(folder / "new/view_0001.npy", image);
  const json found = json::parse(run("compare new/view_0001.npy new/view_0001.exr --json").out)["images"][0];
  EXPECT_EQ(std::vector({found["column"], found["row"], found["passed"]}), std::vector<json>({5, 7, false}));
  EXPECT_NEAR(found["rms"].get<double>(), 0.25 / std::sqrt(24 * 16 * 4), 1e-8);
  succeed("compare new old --allowed-percent 1");

  image.at(0, 0)[0] = std::nanf("");
  write_image(folder / "new/<&>.npy", image);
  fail("compare new old -o new/report --junit j.xml", 1);
  EXPECT_THAT(read("j.xml"),
              AllOf(HasSubstr(R"(tests="8" failures="2" errors="0")"), HasSubstr("&lt;&amp;&gt;"), HasSubstr("NaN")));
  EXPECT_THAT(files("new/report"), Contains("view_0001.difference.png"));
  EXPECT_LT(read("new/report/report.html").find("view_0001"), read("new/report/report.html").find("view_0000"));

  folder.write("old/view_0002.png", "no picture");
  fail("compare new old -o new/report", 2);
  fail("compare new nowhere", 2);
}

TEST_F(Compare, UpdateCopiesFailingAndNewImagesAndListsOrphans) {
  succeed("render a.json -o new --format npy");
  succeed("compare new old --update");
  succeed("render a.json -o new --set views.count=6");
  EXPECT_THAT(run("compare new old --update").err, HasSubstr("view_0006.npy is an orphan"));
  fs::remove(folder / "old/view_0006.npy");
  succeed("compare new old --tolerance 0");
}

TEST_F(Compare, SampleScenesMatchTheirBaselines) {
  fs::create_directory_symlink(fs::absolute("configs"), folder / "configs");
  fs::create_directory_symlink(fs::absolute("volumes"), folder / "volumes");
  succeed("render configs/*.json --set views=null --set render.width=64 --set render.height=64 -o new");
  succeed("compare new/configs " + project("tests/baselines"));
}

}  // namespace
}  // namespace diffdvr::test
