// Dependence points down the list of docs/architecture.md, and never up.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 17> layers{"capi",       "cli",  "serve",  "workflows", "report",  "optimize",
                                                  "tomography", "loss", "render", "config",    "presets", "scene",
                                                  "neural",     "io",   "device", "core",      "kernels"};

/// Of a path from the root of the includes. One in no known folder lies outside the list.
std::size_t layer_of(const fs::path& path) {
  return std::ranges::find(layers, path.begin()->string()) - layers.begin();
}

/// An include starts from the root if it names a layer, and otherwise from its own file, as in a module.
fs::path from_root(const fs::path& file, const fs::path& included) {
  return layer_of(included) < layers.size() ? included : (file.parent_path() / included).lexically_normal();
}

std::vector<std::string> includes_that_point_up(const fs::path& file, std::istream& text) {
  constexpr std::string_view start = "#include \"";
  std::vector<std::string> found;
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with(start)) continue;
    const std::string included = line.substr(start.size(), line.find('"', start.size()) - start.size());
    if (included == "diffdvr.h" && layer_of(file) == 0) continue;
    const std::size_t layer = layer_of(from_root(file, included));
    if (layer < layer_of(file) || layer == layers.size()) found.push_back(included);
  }
  return found;
}

TEST(Layout, NoIncludePointsUp) {
  int files = 0;
  for (const auto& [folder, base] : {std::pair("src", "src"), std::pair("kernels", ".")}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
      if (!entry.is_regular_file()) continue;
      std::ifstream text(entry.path());
      EXPECT_THAT(includes_that_point_up(fs::relative(entry.path(), base), text), testing::IsEmpty()) << entry.path();
      ++files;
    }
  }
  EXPECT_GT(files, 100);
}

TEST(Layout, AnIncludeThatPointsUpIsFound) {
  std::istringstream text(R"(#include <vector>
#include "core/error.hpp"
#include "render/view.hpp"
#include "skip_map.hpp"
#include "loss/loss.hpp"
#include "../../cli/terminal.hpp"
)");
  EXPECT_THAT(includes_that_point_up("render/fields/grid.cpp", text),
              testing::ElementsAre("loss/loss.hpp", "../../cli/terminal.hpp"));
}

}  // namespace
}  // namespace diffdvr::test
