// The scene's file while the editor has it open. Others may change it at any time.
#pragma once

#include <mutex>
#include <nlohmann/json.hpp>

#include "workflows/context.hpp"
#include "workflows/options.hpp"

namespace diffdvr {

struct SaveOutcome {
  enum class Kind : std::uint8_t { saved, changed_on_disk, would_lose_comments };

  Kind kind;
  std::string revision;  ///< of the file as it is now
  std::vector<std::string> lost_comments;
};

/// Any thread may call any member.
class SceneDocument {
 public:
  /// Volumes get the scene that `init` would write, and the original DiffDVR's settings are converted. Either is then
  /// saved under a name that no file has yet.
  SceneDocument(const Options& options, const Context& context);

  const std::filesystem::path& path() const { return path_; }
  /// All that the scene named at the start, and that --set did.
  const std::vector<std::filesystem::path>& named_files() const { return named_; }

  /// Differs once the file's bytes do. It is empty while there is no file.
  std::string revision() const;

  struct Content {
    Json scene;
    std::string revision;
    Json changes;  ///< the sections that --set replaces, while the file is as it was at the start
  };
  /// Throws if the file is no JSON.
  Content read() const;

  /// Writes the file whole, with the user's comments and layout, if it is still of that revision.
  SaveOutcome save(const Json& scene, const std::string& revision, bool may_lose_comments);

 private:
  std::optional<std::string> text_on_disk() const;

  std::filesystem::path path_;
  std::filesystem::path real_path_;  ///< as at the start, so that a link stays one, and cannot be turned elsewhere
  std::string first_text_, first_revision_;
  Json first_changes_ = Json::object();
  std::vector<std::filesystem::path> named_;
  std::mutex saving_;
};

}  // namespace diffdvr
