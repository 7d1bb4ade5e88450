#include "io/volume/dicom/series/dicom_mosaic.hpp"

#include <cmath>

#include "core/error.hpp"
#include "io/volume/dicom/series/dicom_stack.hpp"

namespace diffdvr {
namespace {

constexpr const char* cure = "convert it first, as by dcm2niix";

/// From one tile's slice to the next one's, which may be against the plane's normal.
Vec3d tile_step(const DicomAttributes& mosaic, const SlicePlane& plane) {
  const double gap = std::abs(mosaic.number("SpacingBetweenSlices", mosaic.number("SliceThickness")));
  if (!std::isnormal(gap)) throw InputError("it is a Siemens mosaic without a SpacingBetweenSlices; {}", cure);
  const std::vector<double> normal = mosaic.numbers("SliceNormalVector");
  const bool is_reversed = normal.size() == 3 && dot(plane.normal, Vec3d{normal[0], normal[1], normal[2]}) < 0;
  return plane.normal * (is_reversed ? -gap : gap);
}

void append_tiles(DicomSlices& slices, const DicomSlice& mosaic) {
  const DicomAttributes& header = mosaic.attributes;
  const Size3 size = dicom_layout(header, 1).size;
  const double count = header.number("NumberOfImagesInMosaic");
  const std::vector<double> corner = header.numbers("ImagePositionPatient");
  if (!header.has("NumberOfImagesInMosaic") || corner.size() != 3 || mosaic.frames > 1)
    throw InputError("it is a Siemens mosaic that does not say how many slices it has, or where they lie; {}", cure);
  const auto side = count >= 1 && count <= 0xffff ? static_cast<std::int64_t>(std::ceil(std::sqrt(count))) : 0;
  if (side == 0 || size.x % side != 0 || size.y % side != 0) {
    throw InputError("it is a Siemens mosaic of {} x {} pixels, which do not divide into its {} slices; {}", size.x,
                     size.y, count, cure);
  }
  const std::size_t columns = size.x / side, rows = size.y / side;

  // The position is that of the whole mosaic, as if it were one large slice with the first slice's middle.
  const SlicePlane plane = slice_plane(header);
  const Vec3d first = Vec3d{corner[0], corner[1], corner[2]} +
                      plane.across * (static_cast<double>(size.x - columns) / 2) +
                      plane.down * (static_cast<double>(size.y - rows) / 2);
  const Vec3d step = tile_step(header, plane);
  for (std::int64_t i = 0; i < static_cast<std::int64_t>(count); ++i) {
    DicomSlice& slice = slices.emplace_back(mosaic);
    slice.tile = {.first = i / side * rows * size.x + i % side * columns,
                  .frame_columns = static_cast<std::size_t>(size.x),
                  .frame_rows = static_cast<std::size_t>(size.y)};
    const Vec3d position = first + step * static_cast<double>(i);
    slice.attributes.add("ImagePositionPatient", fmt::format("{} {} {}", position.x, position.y, position.z));
    slice.attributes.add("Columns", std::to_string(columns));
    slice.attributes.add("Rows", std::to_string(rows));
    if (header.numbers("SliceNormalVector").size() == 3) continue;
    slice.attributes.add("warning",
                         "it is a Siemens mosaic without a SliceNormalVector, so its slices may be in reverse order");
  }
}

}  // namespace

DicomSlices split_mosaics(DicomSlices slices) {
  DicomSlices split;
  for (DicomSlice& slice : slices) {
    if (slice.attributes.lists("ImageType", "MOSAIC")) {
      const auto append = [&] { append_tiles(split, slice); };
      slices.size() == 1 ? append() : within(slice.name(), append);
    } else {
      split.push_back(std::move(slice));
    }
    if (dicom_layout(split.back().attributes, 1).size != dicom_layout(split[0].attributes, 1).size)
      throw InputError("the slices in {} and {} differ in size; keep one of them", split[0].name(),
                       split.back().name());
  }
  return split;
}

}  // namespace diffdvr
