// Input that is too large, or that looks like markup.
#include <gmock/gmock.h>

#include "cli/program.hpp"
#include "io/files.hpp"
#include "report/xml.hpp"

namespace diffdvr::test {
namespace {

using testing::Not;

std::string repeated(std::string_view text, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) all += text;
  return all;
}

class Limits : public Program {
 protected:
  void SetUp() override {
#ifdef DIFFDVR_SANITIZE
    GTEST_SKIP() << "AddressSanitizer cannot run within a limit on the address space";
#endif
    write_scene("a.json");
  }

  /// The system ends a run that takes 1 GB or a second of processor time.
  void expect_refused(const std::string& arguments, const std::string& words, int status = 2) const {
    const Finished finished = run(arguments + " --device cpu --threads 1", "ulimit -v 976562; ulimit -t 1;");
    EXPECT_EQ(finished.status, status) << arguments;
    EXPECT_THAT(finished.err, HasSubstr(words)) << arguments;
  }
};

TEST_F(Limits, OfASceneAreNamed) {
  folder.write("long.json", read("a.json") + repeated(std::string(1 << 10, ' '), 1 << 14));
  expect_refused("render long.json", "16 MiB");
  std::filesystem::resize_file(folder / "long.json", std::uintmax_t{1} << 32);
  expect_refused("render long.json", "16 MiB");
  folder.write("deep.json", R"({"volume": )" + repeated("[", 1 << 22));
  expect_refused("render deep.json", "64 levels");
  expect_refused("render a.json --set render.height=32769", "32768");
  expect_refused("render a.json --set render.step=0.00099", "0.001");
}

TEST_F(Limits, OfViewsAreNamed) {
  expect_refused("entropy-sweep a.json --set views.count=1000001", "1000000");
  write_scene("scan.json", R"({"views": {"type": "parallel_beam", "pixel_size": 1,
                                         "angles": {"first": 0, "step": 1, "count": 1000001}}})");
  expect_refused("render scan.json", "1000000");
  folder.write("list.json", R"({"volume": {"synthetic": "cube"}, "views": {"type": "list", "cameras": [)" +
                                repeated("{},", 1'000'000) + "{}]}}");
  expect_refused("render list.json", "1000000");
}

TEST_F(Limits, OfATransferFunctionAreNamed) {
  folder.write("texels.json",
               R"({"volume": {"synthetic": "cube"}, "transfer_function": {"type": "texture", "texels": [)" +
                   repeated("[0,0,0,0],", 65'536) + "[0,0,0,0]]}}");
  expect_refused("render texels.json", "65536");
  expect_refused("optimize-tf a.json --set optimize.texels=65537", "65536");
}

TEST_F(Limits, HeadersAreHeldAgainstTheFileAndJobsAgainstTheMemory) {
  const std::string huge = npy("|u1", "(2000, 2000, 2000)", "");
  folder.write("huge.npy", huge);
  expect_refused("render a.json --set volume.file=huge.npy", "truncated");
  std::filesystem::resize_file(folder / "huge.npy", huge.size() + 8'000'000'000);
  expect_refused("render a.json --set volume.file=huge.npy", "of memory", 3);
  expect_refused("render a.json --set volume.size=2000", "of memory", 3);
  const std::string largest = " a.json --set render.width=32768 --set render.height=32768";
  for (const char* command : {"render", "entropy-sweep", "optimize-camera", "optimize-tf", "optimize-volume", "bench"})
    expect_refused(command + largest, "of memory", 3);
  expect_refused(
      "gradient a.json --wrt tf --set reference.scene=a.json --set views.count=1000 --set render.width=32768",
      "of memory", 3);
}

using Names = Program;

TEST_F(Names, StayTextInPagesPlotsAndTables) {
  const std::string name = R"(=1+1,<i id="x">&amp;]]><!--)", word = "'" + name + "'";
  folder.write(name + ".vti",
               R"(<VTKFile type="ImageData"><ImageData WholeExtent="0 1 0 1 0 1"><Piece Extent="0 1 0 1 0 1">
      <PointData><DataArray type="UInt8" format="ascii" Name="=1+1,&lt;i id=&quot;x&quot;>&amp;amp;]]>&lt;!--">
      1 2 3 4 5 6 7 8</DataArray></PointData></Piece></ImageData></VTKFile>)");
  const nlohmann::json volume{{"synthetic", nullptr}, {"size", nullptr}, {"file", name + ".vti"}, {"array", name}};
  write_scene(name + ".json",
              nlohmann::json{{"volume", volume}, {"views", {{"count", 3}}}, {"optimize", {{"iterations", 3}}}}.dump());
  for (const char* command : {"entropy-sweep", "optimize-camera", "optimize-tf", "optimize-volume"})
    succeed(fmt::format("{} {}.json --format png", command, word));
  succeed(fmt::format("render {0}.json -o new/{0}%d.png", word));
  succeed(fmt::format("render {0}.json -o old/{0}%d.png --set render.background=[1,0,0]", word));
  fail("compare new old -o out/compare --junit out/report.xml", 1);

  int named = 0;
  for (const std::filesystem::path file : files("out")) {
    const std::string text = read("out" / file);
    if (file.extension() == ".csv") {
      EXPECT_THAT(text, Not(HasSubstr("=1+1"))) << file;
    }
    if (file.extension() != ".html" && file.extension() != ".svg" && file.extension() != ".xml") continue;
    for (const Element& element : parse_xml(text)) EXPECT_NE(element.name, "i") << file;
    named += text.find("=1+1,&lt;i id=&quot;x&quot;&gt;&amp;amp;") == std::string::npos ? 0 : 1;
  }
  EXPECT_GE(named, 6);
}

}  // namespace
}  // namespace diffdvr::test
