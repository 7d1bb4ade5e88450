// What --resume takes for the same job, and what it carries over.
#include <gmock/gmock.h>

#include <regex>

#include "cli/program.hpp"
#include "io/files.hpp"
#include "optimize/checkpoint.hpp"

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

class Resume : public Program {
 protected:
  void SetUp() override {
    write_volume("(4, 4, 4)");
    write_scene("s/a.json", R"({"volume": {"file": "v.npy", "synthetic": null, "size": null}, "views": {"count": 3},
                                "optimize": {"iterations": 4, "checkpoint_seconds": 0}})");
  }

  void write_volume(std::string_view shape) const { folder.write("s/v.npy", npy("<f4", shape, pack(ramp<float>(64)))); }

  json resumed(const std::string& job) const { return json::parse(succeed(job + " -o o --resume --json")); }

  void edit_checkpoint(const std::function<void(json&)>& change) const {
    const std::string bytes = read("o/checkpoint"), text = Checkpoint(folder / "o/checkpoint").description();
    json description = json::parse(text);
    change(description);
    write_checkpoint(folder / "o/checkpoint", description.dump(),
                     [&](const ByteSink& sink) { sink(bytes.substr(bytes.find(text) + text.size())); });
  }
};

TEST_F(Resume, KnowsFilesByTheirContent) {
  succeed("render s/a.json --set views=null -o s/photo.npy");
  succeed("optimize-tf s/a.json -o o --set reference.image=s/photo.npy");
  succeed("render s/a.json -o o");
  fs::rename(folder / "s", folder / "moved");
  EXPECT_EQ(resumed(R"(render "$PWD/moved/a.json")")["skipped"], 3);
  const std::string job = R"(optimize-tf "$PWD/moved/a.json" --set reference.image="$PWD/moved/photo.npy")";
  EXPECT_EQ(resumed(job)["resumed_from"], 4);

  succeed("render moved/a.json --set views=null --set camera.yaw=5 -o moved/photo.npy");
  EXPECT_THAT(fail(job + " -o o --resume"), HasSubstr("a file of `reference` changed"));
}

TEST_F(Resume, RefusesTheSameBytesInAnotherShape) {
  succeed("optimize-tf s/a.json -o o");
  EXPECT_THAT(fail("optimize-volume s/a.json -o o --resume"), HasSubstr("the command changed"));
  write_volume("(2, 4, 8)");
  EXPECT_THAT(fail("optimize-tf s/a.json -o o --resume"),
              HasSubstr("The checkpoint belongs to a different scene: `volume.file` changed."));
}

TEST_F(Resume, TakesACheckpointOfVersion1) {
  succeed("optimize-tf s/a.json -o o");
  edit_checkpoint([](json& description) {
    EXPECT_EQ(description.erase("the volume's geometry") + description.erase("the time spent"), 2);
  });
  std::string bytes = read("o/checkpoint");
  bytes[19] = 1;
  folder.write("o/checkpoint", bytes);
  EXPECT_EQ(resumed("optimize-tf s/a.json")["resumed_from"], 4);
  fail("optimize-tf s/a.json -o o --resume --set render.step=0.4");
}

TEST_F(Resume, AddsAnOptimizersEarlierTime) {
  succeed("optimize-tf s/a.json -o o");
  edit_checkpoint([](json& description) {
    json& spent = description["the time spent"];
    EXPECT_GT(spent["seconds"], spent["optimize_seconds"]);
    spent = {{"seconds", 9e6}, {"optimize_seconds", 7e6}};
  });
  const json metrics = resumed("optimize-tf s/a.json");
  EXPECT_NEAR(metrics["seconds"].get<double>(), 9e6, 1e4);
  EXPECT_NEAR(metrics["optimize_seconds"].get<double>(), 7e6, 1e4);
}

TEST_F(Resume, AddsTheTimeOfTheImagesAndEntropiesThatItKeeps) {
  const auto make_each_entry_slow = [&] {
    folder.write("o/.finished", std::regex_replace(read("o/.finished"), std::regex(R"(\S+ \S+ ;)"), "3e6 2e6 ;"));
  };
  succeed("render s/a.json -o o");
  make_each_entry_slow();
  fs::remove(folder / "o/view_0001.png");
  EXPECT_NEAR(resumed("render s/a.json")["seconds"].get<double>(), 6e6, 1e4);
  EXPECT_LT(resumed("render s/a.json --set camera.roll=1")["seconds"], 1e4);

  succeed("entropy-sweep s/a.json -o o");
  make_each_entry_slow();
  const json metrics = resumed("entropy-sweep s/a.json");
  EXPECT_NEAR(metrics["seconds"].get<double>(), 9e6, 1e4);
  EXPECT_NEAR(metrics["sweep_seconds"].get<double>(), 6e6, 1e4);
}

}  // namespace
}  // namespace diffdvr::test
