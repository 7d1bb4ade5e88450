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

TEST_F(File, KnowsOneFileByEverySpelling) {
  const fs::path file = scratch.write("data/deep/a", "x");
  fs::create_symlink("data/deep/a", scratch / "link");
  fs::create_directory_symlink("data/deep", scratch / "shortcut");
  fs::create_hard_link(file, scratch / "hard");
  for (const char* name : {"data/./deep//a", "link", "hard", "shortcut/a", "shortcut/../deep/a", "new/../link",
                           "data/new/newer/../../deep/a", "new/../shortcut/../deep/a"}) {
    EXPECT_TRUE(is_same_file(file, scratch / name)) << name;
  }
  EXPECT_TRUE(is_same_file(file, fs::relative(file)));
  EXPECT_FALSE(is_same_file(file, scratch.write("data/deep/b", "x")));
  EXPECT_FALSE(is_same_file(file, scratch / "shortcut/../data/deep/a"));
}

TEST_F(File, KnowsOneFileBeforeItIsMade) {
  fs::create_symlink("out/a", scratch / "link");
  fs::create_symlink("loop", scratch / "loop");
  EXPECT_TRUE(is_same_file(scratch / "out/a", scratch / "link"));
  EXPECT_TRUE(is_same_file(scratch / "out/", scratch / "other/../out"));
  EXPECT_FALSE(is_same_file(scratch / "out/a", scratch / "out/b"));
  EXPECT_FALSE(is_same_file(scratch / "loop", scratch / "out/a"));
}

TEST_F(File, TryingAFolderLeavesNothing) {
  require_writable(scratch.path());
  require_writable(scratch / "new/newer/");
  require_writable(scratch / "new/../other");
  EXPECT_EQ(entries(), 0);
}

TEST_F(File, RefusesAFolderThatCannotBeMade) {
  scratch.write("a", "x");
  fs::create_symlink("gone", scratch / "link");
  const auto why = [&](const fs::path& name) { return refusal([&] { require_writable(scratch / name); }); };
  EXPECT_THAT(why("a"), AllOf(StartsWith("cannot write in "), HasSubstr("a is a file")));
  EXPECT_THAT(why("new/../a/b"), HasSubstr("a is a file"));
  EXPECT_THAT(why("link/b"), HasSubstr("link is a link to nothing"));
  EXPECT_THAT(why(std::string(300, 'n')), HasSubstr("too long"));
}

#ifdef __linux__
TEST_F(File, RefusesAFolderThatTakesNoFiles) {
  for (const char* folder : {"/proc", "/proc/new"})  // even from root
    EXPECT_THAT(refusal([&] { require_writable(folder); }), StartsWith(std::string("cannot write in ") + folder));
}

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
