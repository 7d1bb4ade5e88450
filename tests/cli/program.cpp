#include "cli/program.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <sstream>

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;

std::string for_shell(const fs::path& path) {
  std::string word = "'";
  for (const char letter : path.string()) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::string contents(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

}  // namespace

Finished Program::run(const std::string& arguments, const std::string& before) const {
  const Scratch streams;
  const fs::path executable = fs::absolute(testing::internal::GetArgvs().front()).replace_filename("diffdvr");
  const std::string command =
      fmt::format("cd {} || exit; {} {} >{} 2>{} {}", for_shell(folder.path()), before, for_shell(executable),
                  for_shell(streams / "out"), for_shell(streams / "err"), arguments);
  const int status = std::system(command.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, contents(streams / "out"), contents(streams / "err")};
}

std::string Program::succeed(const std::string& arguments) const {
  const Finished finished = run(arguments);
  EXPECT_EQ(finished.status, 0) << arguments << "\n" << finished.err;
  return finished.out;
}

std::string Program::fail(const std::string& arguments, int status) const {
  const Finished finished = run(arguments);
  EXPECT_EQ(finished.status, status) << arguments << "\n" << finished.err;
  return finished.err;
}

std::string Program::read(const fs::path& name) const {
  EXPECT_TRUE(fs::exists(folder / name)) << name;
  return contents(folder / name);
}

std::set<std::string> Program::files(const fs::path& name) const {
  std::set<std::string> found;
  for (const auto& entry : fs::recursive_directory_iterator(folder / name)) {
    if (!entry.is_directory() && !entry.path().filename().string().starts_with('.'))
      found.insert(entry.path().lexically_relative(folder / name).generic_string());
  }
  return found;
}

void Program::write_scene(const fs::path& name, const std::string& changes) const {
  auto scene = nlohmann::json::parse(
      R"({"volume": {"synthetic": "marschner_lobb", "size": [12, 12, 12]}, "render": {"width": 24, "height": 16}})");
  scene.merge_patch(nlohmann::json::parse(changes));
  folder.write(name, scene.dump());
}

std::string Program::project(const fs::path& name) { return for_shell(fs::absolute(name)); }

}  // namespace diffdvr::test
