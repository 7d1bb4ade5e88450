#include "io/stream/file.hpp"

#include <atomic>
#include <csignal>
#include <thread>

#include "io/files.hpp"
#include "io/image/image_file.hpp"

#ifdef __linux__
#include <sys/resource.h>
#endif

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;

class File : public VolumeFileTest {
 protected:
  std::string missing(const fs::path& name) const {
    return refusal([&] { require_file(scratch / name); });
  }
  std::string hint(const fs::path& name) const { return "(there is a " + (scratch / name).string() + ")"; }
  auto entries() const { return std::distance(fs::directory_iterator(scratch.path()), {}); }
};

TEST_F(File, NotFoundNamesALikelyNeighbour) {
  scratch.write("scenes/skull.cvol", "x");
  scratch.write("scenes/head.nii.gz", "x");
  for (const char* name :
       {"scenes/cvol/skull.cvol", "skull.cvol", "scenes/Skull.CVOL", "scenes/skul.cvol", "scene/skull.cvol"}) {
    EXPECT_EQ(missing(name), "not found: " + (scratch / name).string() + " " + hint("scenes/skull.cvol"));
  }
  EXPECT_THAT(missing("scenes/head.nii"), HasSubstr(hint("scenes/head.nii.gz")));
  EXPECT_EQ(missing("scenes/tooth.raw"), "not found: " + (scratch / "scenes/tooth.raw").string());
}

TEST_F(File, NamesWhatIsThereInstead) {
  fs::create_directory(scratch / "folder.cvol");
  fs::create_symlink("gone.cvol", scratch / "link.cvol");
  EXPECT_THAT(missing("folder.cvol"), HasSubstr("it is a folder"));
  EXPECT_THAT(missing("link.cvol"), HasSubstr("a link to gone.cvol"));
  EXPECT_THAT(refused("a.cvol", ""), HasSubstr("empty"));
}

TEST_F(File, EveryReaderKnowsAGitLfsPointer) {
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
  for (const char* name : {"a.cvol", "a.nii.gz", "a.npy", "a.raw"}) {
    EXPECT_THAT(refused(name, pointer), HasSubstr("Git LFS pointer"));
  }
  EXPECT_THAT(refusal([&] { read_image(scratch.write("a.png", pointer)); }), HasSubstr("Git LFS pointer"));
  EXPECT_THAT(refusal([&] { read_file(scratch.write("a.json", pointer)); }), HasSubstr("Git LFS pointer"));
}

TEST_F(File, KnowsVolumesByName) {
  EXPECT_TRUE(is_volume_name("scans/Head.v2.NII.gz"));
  EXPECT_FALSE(is_volume_name("head.nii/scene.json"));
}

TEST_F(File, WriteMakesFoldersAndKeepsEveryByte) {
  const std::string bytes("a\r\n\0b", 5);
  write_file(scratch / "new/für später/a", bytes);
  EXPECT_EQ(read_file(scratch / "new/für später/a"), bytes);
}

TEST_F(File, AReaderSeesAWholeFileWhileOthersWrite) {
  const std::string long_text(1 << 18, 'a');
  const fs::path path = scratch.write("a", "short");
  std::atomic<int> writers = 2;
  const auto write = [&](const std::string& text) {
    for (int i = 0; i < 200; ++i) write_file(path, text);
    --writers;
  };
  const std::jthread first(write, long_text);
  const std::jthread second(write, "short");
  while (writers > 0) {
    const std::string seen = read_file(path);
    EXPECT_TRUE(seen == long_text || seen == "short") << seen.size();
  }
  EXPECT_EQ(entries(), 1);
}

TEST_F(File, WriteRefusesABadPlace) {
  scratch.write("a", "x");
  EXPECT_THAT(refusal([&] { write_file(scratch.path(), "x"); }), HasSubstr("it is a folder"));
  EXPECT_THAT(refusal([&] { write_file(scratch / "a/b", "x"); }), StartsWith("cannot write"));
}

#ifdef __linux__
TEST_F(File, AFailedWriteLeavesTheOldFileAndNothingElse) {
  const fs::path path = scratch.write("a", "old");
  rlimit before{};
  ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &before), 0);
  const rlimit full_disk{1000, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  // The shorter write fails only as the file closes.
  for (const std::size_t length : {1001, 100000}) {
    setrlimit(RLIMIT_FSIZE, &full_disk);
    const std::string message = refusal<MachineError>([&] { write_file(path, std::string(length, 'x')); });
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_THAT(message, StartsWith("cannot write " + path.string()));
    EXPECT_EQ(read_file(path), "old");
    EXPECT_EQ(entries(), 1);
  }
  std::signal(SIGXFSZ, handler);
}
#endif

}  // namespace
}  // namespace diffdvr::test
