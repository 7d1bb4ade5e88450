#include <cmath>
#include <limits>

#include "core/error.hpp"
#include "io/stream/scalar_type.hpp"
#include "io/volume/nifti/nifti_header.hpp"
#include "io/volume/volume_geometry.hpp"
#include "io/volume/writing/encoding.hpp"

namespace diffdvr {
namespace {

/// b, c and d of a rotation, for a real part that is not negative. Each row of `products` is the quaternion times 4
/// of one of its parts; the row of the greatest part is the best conditioned.
Vec3d quaternion_of(const std::array<Vec3d, 3>& columns) {
  const auto& [x, y, z] = columns;
  const std::array<std::array<double, 4>, 4> products{{{1 + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                                                       {y.z - z.y, 1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                                                       {z.x - x.z, x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y},
                                                       {x.y - y.x, z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z}}};
  int best = 0;
  for (int i = 1; i < 4; ++i) best = products[i][i] > products[best][best] ? i : best;
  const auto [a, b, c, d] = products[best];
  return Vec3d{b, c, d} / std::copysign(std::sqrt(a * a + b * b + c * c + d * d), a);
}

/// NIfTI has three units. Sets the nearest, and returns how many of it the volume's own is.
double set_unit(NiftiHeader& header, const Writing& writing) {
  const std::optional<LengthUnit> own = find_length_unit(writing.volume.length_unit);
  if (!own) return 1;
  header.space_unit = own->metres >= 1 ? 1 : own->metres >= 1e-3 ? 2 : 3;
  const LengthUnit nearest = *find_length_unit(nifti_units.at(header.space_unit));
  if (nearest.name != own->name)
    writing.warnings.push_back(fmt::format("NIfTI has no unit {}, so its lengths are in {}", own->name, nearest.name));
  return own->metres / nearest.metres;
}

void set_geometry(NiftiHeader& header, const Volume& volume, double unit_length) {
  const auto to_ras = [](const Vec3d& v) { return Vec3d{0 - v.x, 0 - v.y, 0 + v.z}; };
  std::array<Vec3d, 3> axes;
  std::ranges::transform(volume.directions, axes.begin(), to_ras);
  const Vec3d origin = to_ras(volume.origin) * unit_length, spacing = volume.spacing * unit_length;
  for (int row = 0; row < 3; ++row) {
    for (int axis = 0; axis < 3; ++axis) header.srow[4 * row + axis] = axes[axis][row] * spacing[axis];
    header.srow[4 * row + 3] = origin[row];
  }
  header.sform_code = std::max(volume.nifti_space, nifti_scanner_space);
  const double handedness = Affine{axes}.determinant() < 0 ? -1 : 1;
  header.pixdim = {handedness, spacing.x, spacing.y, spacing.z, 1, 1, 1, 1};

  // A quaternion cannot shear.
  if (std::abs(dot(axes[0], axes[1])) + std::abs(dot(axes[1], axes[2])) + std::abs(dot(axes[2], axes[0])) > 1e-4)
    return;
  const Vec3d turn = quaternion_of({axes[0], axes[1], axes[2] * handedness});
  header.quatern = {turn.x, turn.y, turn.z, origin.x, origin.y, origin.z};
  header.qform_code = header.sform_code;
}

/// The header and the four bytes that say it has no extensions.
class HeaderBytes {
 public:
  explicit HeaderBytes(int length) : bytes_(bytes_of<std::int32_t>(length).append(length, '\0')) {}

  void put(std::size_t offset, const std::string& part) { part.copy(&bytes_[offset], part.size()); }
  template <class T, class Numbers>
  void put_all(std::size_t offset, const Numbers& numbers) {
    for (std::size_t i = 0; i < numbers.size(); ++i) put(offset + i * sizeof(T), bytes_of<T>(numbers[i]));
  }
  const std::string& bytes() const { return bytes_; }

 private:
  std::string bytes_;
};

std::string as_nifti1(const NiftiHeader& header) {
  HeaderBytes out(348);
  out.put_all<std::int16_t>(40, header.dim);
  out.put(68, bytes_of<std::int16_t>(header.intent_code, header.datatype, header.bitpix));
  out.put_all<float>(76, header.pixdim);
  out.put(108, bytes_of<float>(out.bytes().size(), header.scl_slope, header.scl_inter));
  out.put(123, bytes_of<std::uint8_t>(header.space_unit));
  out.put(252, bytes_of<std::int16_t>(header.qform_code, header.sform_code));
  out.put_all<float>(256, header.quatern);
  out.put_all<float>(280, header.srow);
  out.put(328, header.intent_name);
  out.put(344, "n+1");
  return out.bytes();
}

std::string as_nifti2(const NiftiHeader& header) {
  HeaderBytes out(540);
  out.put(4, "n+2");
  out.put(8, "\r\n\x1a\n" + bytes_of<std::int16_t>(header.datatype, header.bitpix));
  out.put_all<std::int64_t>(16, header.dim);
  out.put_all<double>(104, header.pixdim);
  out.put(168, bytes_of<std::int64_t>(out.bytes().size()) + bytes_of<double>(header.scl_slope, header.scl_inter));
  out.put(344, bytes_of<std::int32_t>(header.qform_code, header.sform_code));
  out.put_all<double>(352, header.quatern);
  out.put_all<double>(400, header.srow);
  out.put(500, bytes_of<std::int32_t>(header.space_unit, header.intent_code));
  out.put(508, header.intent_name);
  return out.bytes();
}

}  // namespace

void write_nifti(const Writing& writing, const ByteSink& sink) {
  constexpr ForEachType<int> datatypes{2, 256, 512, 4, 768, 8, 1280, 1024, 16, 64};
  const Volume& volume = writing.volume;
  const Size3& size = volume.size;
  NiftiHeader header{.dim = {volume.has_colors() ? 5 : 3, size.x, size.y, size.z, 1, volume.channels, 1, 1},
                     .datatype = entry_for(writing.encoding.type, datatypes),
                     .bitpix = static_cast<int>(8 * scalar_bytes(writing.encoding.type)),
                     .intent_code = volume.has_colors() ? nifti_rgba_intent
                                    : volume.is_labels  ? nifti_labels_intent
                                                        : 0,
                     .scl_slope = writing.encoding.slope,
                     .scl_inter = writing.encoding.intercept};
  if (volume.name.size() < nifti_name_bytes) {
    header.intent_name = volume.name;
  } else {
    writing.warnings.push_back(fmt::format("the name {:?} is too long for NIfTI; .nrrd and .vti keep it", volume.name));
  }
  set_geometry(header, volume, set_unit(header, writing));
  const bool fits_first = std::ranges::max(header.dim) <= std::numeric_limits<std::int16_t>::max();
  sink(fits_first ? as_nifti1(header) : as_nifti2(header));
  for (int channel = 0; channel < volume.channels; ++channel) writing.send_slices(sink, channel, 0, size.z);
}

}  // namespace diffdvr
