#include "render/parameters.hpp"

#include <fmt/ranges.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"

namespace diffdvr {
namespace {

void require_shape(const Block& block, const Shape& shape, bool on_device = false) {
  const std::size_t size = on_device ? block.on_device ? block.on_device->size() : 0 : block.numbers.size();
  if (block.shape != shape || std::cmp_not_equal(size, block.size()))
    throw InputError("found {} numbers in the shape {}; expected the shape {}", size, block.shape, shape);
  if (!std::ranges::all_of(block.numbers, [](double number) { return std::isfinite(number); }))
    throw InputError("found a number that is not finite");
}

std::vector<double> own_sizes(const DeviceScene& /*scene*/, ViewSpan /*views*/, const Block& values) {
  std::vector<double> sizes = values.doubles();
  for (double& size : sizes) size = std::abs(size);
  return sizes;
}

// camera: [view, 7], or [view, 6] if all are rigid; see CameraParameters.

Shape camera_shape(ViewSpan views) { return {std::ssize(views), camera_columns(views)}; }

Block camera_values(const DeviceScene& scene, ViewSpan views) {
  Block block{camera_shape(views)};
  for (std::size_t i = 0; i < views.size(); ++i)
    std::copy_n(scene.camera(views[i], i).begin(), block.columns(), std::back_inserter(block.numbers));
  return block;
}

void check_camera(const DeviceScene& /*scene*/, ViewSpan views, const Block& block) {
  require_shape(block, camera_shape(views));
}

Block camera_gradient(const DeviceScene& scene, ViewSpan views, const AdjointSums& sums) {
  Block block{camera_shape(views)};
  for (std::size_t i = 0; i < views.size(); ++i) {
    const CameraParameters<double> numbers = scene.camera(views[i], i);
    for (int column = 0; column < block.columns(); ++column) {
      const auto frame = camera_frame(views[i].camera, seeded(numbers, column));
      block.numbers.push_back(chain(sums.view_rays[i], view_rays<Dual<double>>(views[i], frame, scene.box())));
    }
  }
  return block;
}

std::vector<double> camera_scales(const DeviceScene& scene, ViewSpan views, const Block& values) {
  std::vector<double> scales;
  for (const View& view : views) {
    for (int column = 0; column < values.columns(); ++column)
      scales.push_back(is_angle(view.camera, column) ? 1 / radians_per_degree : scene.box().diameter);
  }
  return scales;
}

// step: [1], in units of the smallest node spacing.

Block step_values(const DeviceScene& scene, ViewSpan /*views*/) { return {{1}, {scene.step()}}; }

void check_step(const DeviceScene& scene, ViewSpan /*views*/, const Block& block) {
  require_shape(block, {1});
  require_marchable_step(*scene.scene().volume, block.numbers[0]);
}

Block step_gradient(const DeviceScene& /*scene*/, ViewSpan /*views*/, const AdjointSums& sums) {
  return {{1}, {sums.step}};
}

// tf: [entry, column]; see transfer_parameters. A function with a list of entries takes any number of them.

Block transfer_block(const TransferFunction& function, std::vector<double> numbers) {
  const int columns = parameters_per_entry(function.type);
  return {{columns == 0 ? 0 : std::ssize(numbers) / columns, columns}, std::move(numbers)};
}

Block transfer_values(const DeviceScene& scene, ViewSpan /*views*/) {
  return transfer_block(scene.transfer_function(), transfer_parameters(scene.transfer_function()));
}

void check_transfer(const DeviceScene& scene, ViewSpan /*views*/, const Block& block) {
  const TransferFunction& own = scene.scene().transfer_function;
  Shape shape = transfer_block(own, transfer_parameters(own)).shape;
  if (!own.entries.empty() && !block.shape.empty()) shape[0] = std::max<std::int64_t>(block.shape[0], 1);
  require_shape(block, shape);
  const std::vector<TransferEntry> entries = with_parameters(own, block.numbers).entries;
  if (own.type == TransferFunction::Type::linear && !std::ranges::is_sorted(entries, {}, &TransferEntry::density))
    throw InputError("the densities fall; list the points by rising density");
  if (own.type == TransferFunction::Type::gaussian && std::ranges::min(entries, {}, &TransferEntry::width).width <= 0)
    throw InputError("found a width of 0 or less; expected one above 0");
}

Block transfer_block_gradient(const DeviceScene& scene, ViewSpan /*views*/, const AdjointSums& sums) {
  const TransferFunction& function = scene.transfer_function();
  return transfer_block(function,
                        transfer_gradient(function, scene.table(), scene.value_map(), sums.slots->download()));
}

// volume: the field's own, which for a grid are its densities or colours.

Block field_values(const DeviceScene& scene, ViewSpan /*views*/) { return scene.field_parameters(); }

void check_field(const DeviceScene& scene, ViewSpan /*views*/, const Block& block) {
  require_shape(block, scene.field().shape(), true);
}

Block field_gradient(const DeviceScene& scene, ViewSpan /*views*/, const AdjointSums& sums) {
  return {.shape = scene.field().shape(), .on_device = sums.field};
}

/// A function of density is clamped at 1 as well as at 0.
std::vector<double> field_scales(const DeviceScene& scene, ViewSpan views, const Block& values) {
  std::vector<double> scales = own_sizes(scene, views, values);
  for (double& scale : scales) scale = values.columns() == 1 ? std::min(scale, std::abs(1 - scale)) : scale;
  return scales;
}

}  // namespace

std::span<const Parameter> all_parameters() {
  static const std::array<Parameter, 4> all{{
      {"camera", AdjointPass::rays, true, camera_values, check_camera, camera_gradient, camera_scales},
      {"step", AdjointPass::rays, false, step_values, check_step, step_gradient, own_sizes},
      {"tf", AdjointPass::transfer, false, transfer_values, check_transfer, transfer_block_gradient, own_sizes},
      {"volume", AdjointPass::field, false, field_values, check_field, field_gradient, field_scales},
  }};
  return all;
}

const Parameter& parameter_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Parameter& parameter : all_parameters()) {
    if (parameter.name == name) return parameter;
    names.push_back(parameter.name);
  }
  throw InputError("found {:?}; expected one of {}", name, fmt::join(names, ", "));
}

bool needs_pass(const Wrt& wrt, AdjointPass pass) {
  return std::ranges::any_of(wrt, [&](const std::string& name) { return parameter_named(name).pass == pass; });
}

}  // namespace diffdvr
