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

Value scene_keys(Scene& scene);
Value transfer_function_keys(std::optional<TransferFunction>& function);
Value camera_keys(Camera& camera);
Value views_keys(Views& views);
Value reference_keys(Reference& reference);
Value views_file_keys(std::vector<ImageView>& views);

/// Throws unless the rows are those of a rotation, to the digits that people type.
void require_rotation(const std::array<Vec3d, 3>& rows);

}  // namespace diffdvr::keys
