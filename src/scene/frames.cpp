#include "scene/frames.hpp"

#include "core/error.hpp"
#include "core/text.hpp"

namespace diffdvr {

std::vector<int> frame_numbers(const Frames& frames) {
  std::vector<int> numbers;
  for (int number = frames.first; number <= frames.last; number += frames.step) numbers.push_back(number);
  return numbers;
}

Scene at_frame(Scene scene, int number) {
  if (!scene.volume.file) throw InputError("{}: frames: a time series needs volume.file", scene.path.string());
  VolumeFile& file = *scene.volume.file;
  const auto path = with_number(file.path.string(), number), array = with_number(file.array, number);
  if (path) file.path = *path;
  if (array) file.array = *array;
  if (!path && !array) file.frame = number;
  scene.frames.reset();
  return scene;
}

}  // namespace diffdvr
