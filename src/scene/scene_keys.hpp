#pragma once

#include <cstddef>
#include <vector>

#include "scene/keys.hpp"
#include "scene/scene.hpp"
#include "scene/views_file.hpp"

namespace diffdvr::keys {

inline constexpr std::size_t most_views = 1'000'000;
inline constexpr std::size_t most_entries = 65'536;
inline constexpr double least_step = 0.001;
inline constexpr Bounds image_side{.least = 1, .most = 32'768};
inline constexpr Bounds field_of_view{.least = 0, .most = 180, .above_least = true, .below_most = true};
inline constexpr Bounds frame_number{.least = 0, .most = 1e9};
inline constexpr Bounds intensity{
    .least = 0, .most = 16, .advice = "1 is full intensity, so divide 8-bit values by 255"};

Value color(Vec3d& rgb);
Value direction(Vec3d& vector);

Value scene_keys(Scene& scene);
Value volume_keys(VolumeSettings& volume);
Value transfer_function_keys(std::optional<TransferFunction>& function);
Value camera_keys(Camera& camera);
Value views_keys(Views& views);
Value reference_keys(Reference& reference);
Value views_file_keys(std::vector<ImageView>& views);

/// Throws unless the rows are those of a rotation, to the digits that people type.
void require_rotation(const std::array<Vec3d, 3>& rows);

}  // namespace diffdvr::keys
