#include "io/volume/dicom/dicom.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "io/volume/dicom/dicom_segmentation.hpp"
#include "io/volume/dicom/dicom_value_map.hpp"
#include "io/volume/dicom/dicom_values.hpp"
#include "io/volume/dicom/series/dicom_mosaic.hpp"
#include "io/volume/dicom/series/dicom_spacing.hpp"
#include "io/volume/dicom/series/dicom_steps.hpp"

namespace diffdvr {
namespace {

void require_several(const DicomSlices& slices, const std::filesystem::path& path) {
  if (slices.size() > 1) return;
  const Size3 size = dicom_layout(slices[0].attributes, 1).size;
  const std::string advice = path.has_parent_path() ? path.parent_path().string() : ".";
  throw InputError("it is one 2D image of {} x {} pixels; {}", size.x, size.y,
                   slices[0].file == path ? "if it is a slice of a series, name the series' folder: " + advice
                                          : "a volume needs two slices or more");
}

/// All that the time steps of a series share.
class ParsedSeries {
 public:
  explicit ParsedSeries(const VolumeFile& file)
      : series_(chosen_series(file.array, find_slices(file.path))), reader_(file.path, file.cache != nullptr) {
    DicomSlices slices = split_mosaics(std::move(series_.slices));
    require_several(slices, file.path);
    is_rescaled_ = std::ranges::any_of(slices, is_rescaled, &DicomSlice::attributes);
    stack_ = stack_slices(std::move(slices));
    if (!is_segmentation(stack_.positions[0][0]))
      steps_.emplace(std::move(stack_.positions), series_.parts, series_.how_to_pick);
  }

  Volume read(const VolumeFile& file) {
    Volume volume = steps_ ? read_step(file) : read_segmentation(file, series_, stack_, reader_);
    volume.warnings.insert(volume.warnings.begin(), stack_.warnings.begin(), stack_.warnings.end());
    return volume;
  }

 private:
  Volume read_step(const VolumeFile& file) {
    std::vector<std::string> warnings;
    DicomSlices slices = steps_->chosen(file, warnings);
    drop_strays(slices, stack_.plane, warnings);
    require_line(stack_.plane, slices);
    const std::optional<std::vector<double>> heights = even_heights(slices, stack_.plane, warnings);
    Volume volume = reader_.read_volume(slices);
    set_physical_values(volume, slices, stack_.plane, is_rescaled_, heights);
    set_geometry(volume, stack_.plane, slices);
    std::ranges::move(warnings, std::back_inserter(volume.warnings));
    return volume;
  }

  DicomSeries series_;
  SliceReader reader_;
  bool is_rescaled_ = false;
  DicomStack stack_;
  std::optional<DicomSteps> steps_;  ///< with the stack's slices; none for a segmentation
};

}  // namespace

Volume read_dicom(const VolumeFile& file) {
  const auto parse = [&] { return ParsedSeries(file); };
  return file.cache ? file.cache->get(parse).read(file) : parse().read(file);
}

}  // namespace diffdvr
