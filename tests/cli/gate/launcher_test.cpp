#include <gmock/gmock.h>

#include <algorithm>

#include "cli/program.hpp"
#include "device/threads.hpp"

namespace diffdvr::test {
namespace {

using testing::AllOf, testing::HasSubstr;

TEST(CpuShare, DividesEachCpuAmongItsUsers) {
  using Counts = std::vector<std::int64_t>;
  const Counts mask{1, 1, 1, 1, 1, 1, 0, 0};
  EXPECT_EQ(cpu_share(mask, Counts{1, 1, 1, 1, 1, 1, 5, 0}), 6);
  EXPECT_EQ(cpu_share(mask, Counts{3, 3, 3, 3, 3, 3, 0, 0}), 2);
  EXPECT_EQ(cpu_share(mask, Counts{6, 6, 6, 6, 6, 6, 0, 0}), 1);
  EXPECT_EQ(cpu_share(mask, Counts{1, 1, 2, 2, 2, 2, 1, 1}), 4);
}

class Launcher : public Program {
 protected:
  void SetUp() override { write_scene("a.json"); }
};

TEST_F(Launcher, ThatIsNotMatchedByMpiOrAShardGivesAWarning) {
  EXPECT_THAT(run("render a.json -q", "SLURM_STEP_NUM_TASKS=2").err, AllOf(HasSubstr("warning"), HasSubstr("--mpi")));
  EXPECT_EQ(run("render a.json -q --shard 0/2", "SLURM_STEP_NUM_TASKS=2").err, "");
  EXPECT_EQ(run("render a.json -q", "SLURM_NTASKS=2").err, "");
  EXPECT_EQ(run("info a.json -q", "SLURM_STEP_NUM_TASKS=2").err, "");
}

class MpiLauncher : public Launcher {
 protected:
  void SetUp() override {
    Launcher::SetUp();
    if (run("--version", mpirun(1)).status != 0 || succeed("doctor").find("Open MPI") == std::string::npos)
      GTEST_SKIP() << "no Open MPI, or a build without its module";
  }

  /// Open MPI leaks in plugins that it has unloaded by the end.
  static constexpr const char* quiet_leaks = "ASAN_OPTIONS=detect_leaks=0 ";

  static std::string mpirun(int ranks) {
    return fmt::format(
        "{}mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader --timeout 300 -n {}",
        quiet_leaks, ranks);
  }
};

TEST_F(MpiLauncher, OfAnotherMpiIsRefusedBeforeAnyWork) {
  for (const std::string sign : {"PMI_SIZE=2", "MPI_LOCALNRANKS=3", "SLURM_STEP_NUM_TASKS=4", "PALS_RANKID=1"}) {
    const Finished finished = run("render a.json --mpi -o o", quiet_leaks + sign);
    EXPECT_EQ(finished.status, 2);
    EXPECT_THAT(finished.err, AllOf(HasSubstr(sign), HasSubstr("Open MPI"), HasSubstr("mpicc")));
    EXPECT_FALSE(std::filesystem::exists(folder / "o"));
  }
}

TEST_F(MpiLauncher, TheInnermostCounts) {
  const Finished finished = run("render a.json --mpi", mpirun(1) + " env SLURM_STEP_NUM_TASKS=4");
  EXPECT_EQ(finished.status, 0) << finished.err;
}

TEST_F(MpiLauncher, RanksShareTheirCpusAndTheirAllocation) {
  const std::vector<std::int64_t> mask = cpu_mask();
  const auto first = std::ranges::find(mask, 1), second = std::find(first + 1, mask.end(), 1);
  if (second == mask.end()) GTEST_SKIP() << "one CPU";
  const std::string two_cpus = fmt::format(" taskset -c {},{}", first - mask.begin(), second - mask.begin());
  const std::string job = "render a.json --device cpu --mpi";
  if (run(job, mpirun(1) + two_cpus).err.find(", 2 threads") == std::string::npos) GTEST_SKIP() << "a quota of one CPU";
  EXPECT_THAT(run(job, mpirun(2) + two_cpus).err, HasSubstr(", 1 thread\n"));
  EXPECT_THAT(run(job, mpirun(2) + " env SLURM_CPUS_ON_NODE=2").err, HasSubstr(", 1 thread\n"));
}

}  // namespace
}  // namespace diffdvr::test
