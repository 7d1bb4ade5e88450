#include "config/sources/deformation_source.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "config/placement.hpp"
#include "config/sources/volume_source.hpp"
#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "io/volume/npy/npy.hpp"
#include "scene/label_weights.hpp"

namespace diffdvr {
namespace {

using Bones = std::vector<BoneSettings>;

template <class Value>
std::ptrdiff_t first_with(const Bones& bones, Value BoneSettings::* key, const Value& value) {
  return std::ranges::find(bones, value, key) - bones.begin();
}

std::vector<int> parents_of(const Bones& bones) {
  std::vector<std::string> names;
  for (const BoneSettings& bone : bones) {
    if (bone.name) names.push_back(*bone.name);
  }
  std::vector<int> parents;
  for (const BoneSettings& bone : bones) {
    const std::ptrdiff_t own = std::ssize(parents), namesake = first_with(bones, &BoneSettings::name, bone.name);
    if (bone.name && namesake != own)
      throw InputError("deformation.bones[{}].name: bones[{}] is {:?} too; give each its own", own, namesake,
                       *bone.name);
    parents.push_back(bone.parent ? static_cast<int>(first_with(bones, &BoneSettings::name, bone.parent)) : -1);
    if (bone.parent && parents.back() == std::ssize(bones))
      throw InputError(R"(deformation.bones[{}].parent: found {:?}; expected a bone's "name", and those are {})", own,
                       *bone.parent, names);
  }
  for (int bone = 0; bone < std::ssize(bones); ++bone) {
    std::vector<std::string> line{bones[bone].name.value_or("")};
    for (int next = parents[bone]; next >= 0 && line.size() <= bones.size(); next = parents[next]) {
      line.push_back(bones[next].name.value_or(""));
      if (next == bone)
        throw InputError("deformation.bones[{}].parent: the parents form a cycle, {}; leave one out", bone, line);
    }
  }
  return parents;
}

/// Calls `action(voxel, label)` for each.
template <class Action>
void each_label(const Volume& labels, Action action) {
  const auto run = [&](const auto& voxels) {
    for (std::size_t i = 0; i < voxels.size(); ++i) action(i, labels.intercept + labels.slope * voxels[i]);
  };
  std::visit(run, labels.voxels);
}

/// Of each label's voxels, in the file's indices.
std::map<int, Vec3d> label_centroids(const Volume& labels) {
  if (labels.has_colors()) throw InputError("it holds colours; expected a whole number for each voxel");
  std::map<int, std::pair<Size3, std::int64_t>> sums;
  const Size3& size = labels.size;
  each_label(labels, [&](std::int64_t i, double label) {
    if (label == 0) return;
    if (label != std::round(label) || std::abs(label) > 1 << 24)
      throw InputError("found the value {}; expected whole numbers, so resample labels only to the nearest", label);
    auto& [sum, count] = sums[static_cast<int>(label)];
    sum = sum + Size3{i % size.x, i / size.x % size.y, i / size.x / size.y};
    ++count;
  });
  if (std::ssize(sums) > 4 * max_bones)
    throw InputError("it has {} different values, so it is a scan; expected a label map", sums.size());
  if (sums.empty()) throw InputError("all its voxels are 0, so it has no bone");
  std::map<int, Vec3d> centroids;
  for (const auto& [label, sum] : sums) centroids[label] = vec3<double>(sum.first) / static_cast<double>(sum.second);
  return centroids;
}

/// Which bone each label is.
std::map<double, std::int16_t> choose_labels(std::optional<Bones>& bones, const std::map<int, Vec3d>& centroids) {
  std::vector<int> present(centroids.size());
  std::ranges::transform(centroids, present.begin(), [](const auto& entry) { return entry.first; });
  if (!bones && std::ssize(present) > max_bones) {
    throw InputError(
        "deformation.labels: it has {} labels, and the limit is {} bones; list some in "
        "deformation.bones",
        present.size(), max_bones);
  }
  if (!bones)
    std::ranges::transform(present, std::back_inserter(bones.emplace()),
                           [](int label) { return BoneSettings{.label = label}; });
  const std::string listed =
      fmt::format("{}{}", fmt::join(std::span(present).first(std::min<std::size_t>(present.size(), 40)), ", "),
                  present.size() > 40 ? " and more" : "");
  std::map<double, std::int16_t> chosen;
  for (const BoneSettings& bone : *bones) {
    within(fmt::format("deformation.bones[{}].label", chosen.size()), [&] {
      if (!bone.label) throw InputError("missing; the file has {}", listed);
      if (!centroids.contains(*bone.label))
        throw InputError("found {}, but the file's labels are {}", *bone.label, listed);
      if (const auto [entry, is_new] = chosen.emplace(*bone.label, static_cast<std::int16_t>(chosen.size())); !is_new)
        throw InputError("bones[{}] has {} too; give each its own", entry->second, *bone.label);
    });
  }
  return chosen;
}

/// An array of the volume's shape that has no geometry lies on the volume's voxels.
Affine labels_to_world(const Volume& labels, int downsample, const PlacedVolume& volume,
                       std::vector<std::string>& warnings) {
  const Size3 coarse = labels.size / downsample;
  if (coarse != volume.size && coarse == Size3{volume.size.z, volume.size.y, volume.size.x})
    warnings.emplace_back("deformation.labels: its size is the volume's reversed, so its axes may be transposed");
  if (coarse != volume.size || index_to_file(labels) != Affine())
    return volume.index_to_world * volume.index_to_file.inverse() * index_to_file(labels);
  Affine to_nodes;
  for (int axis = 0; axis < 3; ++axis) {
    to_nodes.axes[axis][axis] = vec3<double>(coarse)[axis] / vec3<double>(labels.size)[axis];
    to_nodes.origin[axis] = (to_nodes.axes[axis][axis] - 1) / 2;
  }
  return volume.index_to_world * to_nodes;
}

Skinning from_labels(DeformationSettings& settings, const VolumeSettings& placing, const PlacedVolume& volume,
                     std::vector<std::string>& warnings) {
  const std::filesystem::path& path = settings.labels.value();
  const Volume file = within("deformation.labels", [&] { return with_geometry(read_volume({path}), placing); });
  for (const std::string& warning : file.warnings) warnings.push_back("deformation.labels: " + warning);
  const auto centroids = within("deformation.labels: " + path.string(), [&] { return label_centroids(file); });
  const std::map<double, std::int16_t> chosen = choose_labels(settings.bones, centroids);
  LabelMap labels{file.size, labels_to_world(file, placing.downsample, volume, warnings),
                  Array<std::int16_t>(product(file.size), -1)};
  each_label(file, [&](std::size_t i, double label) {
    if (label != 0 && chosen.contains(label)) labels.bones[i] = chosen.at(label);
  });
  for (BoneSettings& bone : settings.bones.value())
    bone.center = bone.center.value_or(labels.index_to_world.point(centroids.at(bone.label.value())));
  return weights_from_labels(labels, static_cast<int>(chosen.size()), volume);
}

Skinning from_weights(DeformationSettings& settings, const PlacedVolume& volume, std::vector<std::string>& warnings) {
  const std::filesystem::path& path = settings.weights.value();
  Skinning skinning = within("deformation.weights", [&] {
    require_file(path);
    return within(path.string(), [&] {
      NpyArray array = read_npy_array(path);
      if (!settings.bones && array.shape.size() == 4 &&
          2 * array.shape[0] < std::ranges::min(std::span(array.shape).subspan(1))) {
        warnings.push_back(fmt::format(
            "deformation.weights: its shape, {}, means {} bones; if the first axis is the bones', move it to the "
            "end, and otherwise list deformation.bones",
            array.shape, array.shape[3]));
      }
      if (!settings.bones) settings.bones.emplace(std::min<std::int64_t>(array.shape.back(), max_bones));
      Skinning read{skinning_size(array.shape, settings.bones->size()), static_cast<int>(settings.bones->size()),
                    std::move(array.values)};
      require_weights(read);
      return read;
    });
  });
  const std::vector<WeightSpread> spreads = weight_spreads(skinning, volume.regridded({2, 2, 2}, 1).index_to_world);
  for (std::size_t i = 0; i < spreads.size(); ++i) {
    BoneSettings& bone = settings.bones.value()[i];
    if (bone.label)
      throw InputError("deformation.bones[{}].label: it is for `labels`; with `weights`, leave it out", i);
    bone.center = bone.center.value_or(spreads[i].centroid);
  }
  return skinning;
}

/// Numbers in the file's own coordinates, in a world that has others, tear the volume apart.
void warn_of_far_bones(std::span<const Bone> bones, const PlacedVolume& volume, std::vector<std::string>& warnings) {
  const Vec3d middle = volume.index_to_world.point(last_node(volume.size) / 2);
  for (std::size_t i = 0; i < bones.size(); ++i) {
    const bool is_center_far = norm(bones[i].center - middle) > volume.diameter();
    if (!is_center_far && norm(bones[i].translation) <= volume.diameter()) continue;
    warnings.push_back(
        fmt::format("deformation.bones[{}].{} in the world, where the volume spans {}; for the file's own "
                    R"(coordinates, set volume.placement to "world")",
                    i, is_center_far ? "center: it lies far outside" : "translation: it is longer than the volume",
                    span_text(volume.index_to_world, volume.size)));
    return;
  }
}

}  // namespace

Deformation load_deformation(SceneFile& scene, const PlacedVolume& volume, std::vector<std::string>& warnings) {
  if (volume.is_stand_in) throw InputError("deformation: it poses a volume, and this scene has none");
  DeformationSettings& settings = scene.deformation.value();
  std::vector<int> parents = parents_of(settings.bones.value_or(Bones()));
  Deformation deformation{.skinning = std::make_shared<const Skinning>(
                              settings.labels ? from_labels(settings, scene.volume, volume, warnings)
                                              : from_weights(settings, volume, warnings))};
  parents.resize(deformation.skinning->bones, -1);
  for (const BoneSettings& bone : settings.bones.value()) {
    const auto is_free = [&](BoneSettings::Motion motion) {
      return !bone.free || std::ranges::count(*bone.free, motion) > 0;
    };
    deformation.bones.push_back({parents[deformation.bones.size()], bone.center.value(), bone.rotation,
                                 bone.translation, is_free(BoneSettings::Motion::rotation),
                                 is_free(BoneSettings::Motion::translation)});
  }
  warn_of_far_bones(deformation.bones, volume, warnings);
  return deformation;
}

SceneFile with_bones(SceneFile file, const Scene& scene) {
  for (std::size_t i = 0; scene.deformation && i < scene.deformation->bones.size(); ++i) {
    BoneSettings& bone = file.deformation.value().bones.value()[i];
    bone.rotation = scene.deformation->bones[i].rotation;
    bone.translation = scene.deformation->bones[i].translation;
  }
  return file;
}

SceneFile with_weights_file(SceneFile file, const std::filesystem::path& path) {
  DeformationSettings& settings = file.deformation.value();
  settings.labels.reset();
  settings.weights = path;
  for (BoneSettings& bone : settings.bones.value()) bone.label.reset();
  return file;
}

std::string bone_title(const DeformationSettings& settings, std::size_t bone) {
  const BoneSettings& own = settings.bones.value()[bone];
  return own.name ? *own.name : own.label ? fmt::format("label {}", *own.label) : fmt::format("bone {}", bone);
}

}  // namespace diffdvr
