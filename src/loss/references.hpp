// What views should look like: their reference images on the device.
#pragma once

#include <string_view>

#include "render/renderer.hpp"

namespace diffdvr {

/// Stores `image` as the view's reference. Pixels that hold NaN are left out of the loss.
void set_reference(Device& device, View& view, const Image& image);
Image reference_image(Device& device, const View& view);

/// `part_of` the view, with the means of its reference over the crop's squares.
View cropped(Device& device, const View& view, const Crop& crop);

/// The view with `factor` times fewer pixels a side, and their mean as its reference. Pixels left over drop out.
View binned(Device& device, const View& view, int factor);

/// The views, with what `truth` looks like from them as their references.
std::vector<View> with_reference_images(Device& device, const Scene& truth, std::vector<View> views);

/// Throws a MachineError that ends in `cure`, unless references of this many floats fit on the device.
void require_room_for_images(Device& device, double floats, std::string_view cure);
/// The same for the references that `truth` renders.
void require_room_for_images(Device& device, const Scene& truth, ViewSpan views);

}  // namespace diffdvr
