// The keys of `deformation`.
#include "config/keys/scene_keys.hpp"

namespace diffdvr::keys {
namespace {

Value bone_keys(BoneSettings& b) {
  return {Section{{
      key("name", b.name, text, "For `parent`, and for reports."),
      key("label", b.label, number({.least = -(1 << 24), .most = 1 << 24}), "The value of its voxels in `labels`."),
      key("parent", b.parent, text, "The name of the bone whose motion it takes on, after its own."),
      key("center", b.center, triple(),
          "In the world; it turns about this. If absent, the centroid of its voxels in `labels`, or of its `weights`."),
      key("rotation", b.rotation, triple("[x, y, z]", {.least = -1e6, .most = 1e6}),
          "A rotation vector: along the axis, and as long as the angle in degrees."),
      key("translation", b.translation, triple(), "In the world, after the rotation."),
      key("free", b.free, list(choice({"rotation", "translation"}), 0, 2),
          "Which of those two an optimizer may change; both if absent. `[]` holds it still."),
  }}};
}

}  // namespace

Value deformation_keys(DeformationSettings& d) {
  return {Section{
      {
          key("labels", d.labels, path, "A volume whose values number the bones, in any format.").replaces({"weights"}),
          key("weights", d.weights, path, "A `.npy` of `[z, y, x, bone]`, whose nodes span the volume's box.")
              .replaces({"labels"}),
          key("bones", d.bones, list(bone_keys, 1, max_bones),
              "If absent, one for each label but 0, or for each of a node's weights."),
      },
      {"labels", "weights"}}};
}

}  // namespace diffdvr::keys
