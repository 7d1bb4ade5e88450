#include "io/volume/tiff/tiff_stack.hpp"

#include <algorithm>
#include <set>

#include "io/volume/arrays.hpp"
#include "io/volume/slices/pages.hpp"
#include "io/volume/tiff/tiff_description.hpp"

namespace diffdvr {
namespace {

using Axis = StackDescription::Axis;

/// Holds the axes to the number of pages, and takes the only long one as depth.
void settle_axes(StackDescription& stack, std::int64_t pages) {
  if (stack.axes.empty()) stack.axes = {{'Z', pages}};
  double described = 1;
  for (const Axis& axis : stack.axes) described *= static_cast<double>(std::max<std::int64_t>(axis.count, 0));
  if (described != static_cast<double>(pages)) {
    throw InputError(
        "truncated, inconsistent or one of several files: its description has {:.16g} images, and it holds {}",
        described, pages);
  }
  std::erase_if(stack.axes, [](const Axis& axis) { return axis.count == 1; });
  if (stack.axes.size() != 1 || stack.axes[0].name == 'Z') return;
  stack.warnings.push_back(fmt::format("it calls its {} images {}; they are taken as slices", pages,
                                       stack.axes[0].name == 'T' ? "time steps" : "channels"));
  stack.axes[0].name = 'Z';
}

/// How many steps an axis has, and how many pages lie between two.
struct Steps {
  std::int64_t count = 1, stride = 1;
};

Steps steps_along(const StackDescription& stack, char name) {
  Steps steps;
  for (const Axis& axis : stack.axes) {
    steps = axis.name == name ? Steps{axis.count, 1} : Steps{steps.count, steps.stride * axis.count};
  }
  return steps;
}

/// The file's own if each channel has one, else numbers from 1, as in ImageJ.
std::vector<std::string> channel_names(const StackDescription& stack, std::int64_t count) {
  const std::set<std::string> own(stack.channel_names.begin(), stack.channel_names.end());
  if (std::ssize(stack.channel_names) == count && std::ssize(own) == count && !own.contains(""))
    return stack.channel_names;
  std::vector<std::string> names;
  for (std::int64_t i = 1; i <= count; ++i) names.push_back(std::to_string(i));
  return names;
}

}  // namespace

Volume read_tiff_stack(const VolumeFile& file) {
  TiffFile tiff(file.path);
  const std::vector<ImageShape>& pages = tiff.pages();
  for (std::size_t i = 1; i < pages.size(); ++i)
    within(fmt::format("page {}", i), [&] { require_same_shape(pages[i], pages[0], "page 0"); });
  if (pages[0].channels > 1) grey_page(tiff.stored(0));  // so that a picture is refused as RGB, whatever else is wrong
  StackDescription stack = describe_stack(tiff);
  settle_axes(stack, std::ssize(pages));
  const Steps slices = steps_along(stack, 'Z'), channels = steps_along(stack, 'C'), frames = steps_along(stack, 'T');
  const std::int64_t first = chosen_frame(file, frames.count) * frames.stride;
  const auto read_channel = [&](std::int64_t channel) {
    return stack_pages(pages[0], slices.count, [&](std::int64_t z) {
      return grey_page(tiff.stored(first + channel * channels.stride + z * slices.stride));
    });
  };
  Volume volume =
      stack.holds_colors && channels.count == 4 && file.array.empty()
          ? join_channels(read_channel)
          : read_channel(static_cast<std::int64_t>(chosen_array(file, channel_names(stack, channels.count))));
  stack.apply(volume);
  return volume;
}

}  // namespace diffdvr
