#include "workflows/library/call_plan.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "core/error.hpp"
#include "kernels/march/tile.hpp"
#include "neural/network.hpp"
#include "render/parameters.hpp"

namespace diffdvr {
namespace {

bool has_colors(const Scene& scene) { return scene.volume->has_colors() || scene.preshade; }

const char* meaning_of_columns(TransferFunction::Type type) {
  using enum TransferFunction::Type;
  if (type == identity) return "color and absorption";
  if (type == attenuation) return "scale and zero";
  if (type == texture) return "red, green, blue and absorption";
  return type == linear ? "red, green, blue, absorption and density"
                        : "red, green, blue, absorption, density and width";
}

void require_function_shape(const TransferFunction& own, const Shape& found) {
  const int columns = parameters_per_entry(own.type);
  const std::int64_t max_rows = own.entries.empty() ? 1 : max_entries;
  if (found.size() == 2 && found[1] == columns && found[0] >= 1 && found[0] <= max_rows) return;
  throw InputError("found the shape {}; expected [{}, {}]: {}", found,
                   max_rows == 1 ? "1" : fmt::format("1 to {}", max_rows), columns, meaning_of_columns(own.type));
}

}  // namespace

std::vector<std::string> parameter_names(const Scene& scene) {
  std::vector<std::string> names;
  for (const Parameter& parameter : all_parameters()) {
    if (!why_absent(scene, parameter.name).empty()) continue;
    if (parameter.pass == AdjointPass::field && parameter.name != scene.volume->parameter_name()) continue;
    if (parameter.pass != AdjointPass::transfer || !has_colors(scene)) names.push_back(parameter.name);
  }
  return names;
}

void Call::on(Device& device, const std::function<void()>& work) const {
  device.on_stream(stream, [&] { waits ? void(device.milliseconds(work)) : work(); });  // to time it is to wait for it
}

CallPlan::CallPlan(const Scene& scene, ViewSpan own_views, const Call& call) : scene_(scene), call_(call) {
  choose_views(own_views);
  for (const auto& entry : call.parameters) {
    own_shape(entry.first);
    within(entry.first, [&] { require_given_shape(entry.first, entry.second.shape); });
  }
}

void CallPlan::choose_views(ViewSpan own_views) {
  const Shape rays = is_given("rays") ? call_.parameters.at("rays").shape : Shape();
  if (is_given("rays") && (rays.size() != 4 || rays[3] != 6 || std::ranges::min(rays) < 1)) {
    throw InputError(
        "rays: found the shape {}; expected [view, row, column, 6]: an origin and a direction for each pixel", rays);
  }
  view_count_ = rays.empty() ? std::ssize(own_views) : rays[0];
  chosen_ = call_.views.value_or(std::vector<std::int64_t>(view_count_));
  if (!call_.views) std::iota(chosen_.begin(), chosen_.end(), 0);
  if (chosen_.empty()) throw InputError("views: the list is empty; expected numbers from 0 to {}", view_count_ - 1);
  for (std::int64_t& index : chosen_) {
    if (index < -view_count_ || index >= view_count_)
      throw InputError("views: found {}; expected numbers from 0 to {}", index, view_count_ - 1);
    if (index < 0) index += view_count_;
  }
  if (!rays.empty()) return lay_out_rays(rays);
  for (const std::int64_t index : chosen_) views_.push_back(own_views[index]);
  rows_ = views_.front().rows();
  columns_ = views_.front().columns();
}

/// A tile marches a square of rays. So a list of them, or a very long image, is folded into views one tile wide.
void CallPlan::lay_out_rays(const Shape& rays) {
  constexpr std::int64_t max_side = 1 << 15;
  const auto add = [&](std::int64_t columns, std::int64_t rows) {
    views_.emplace_back(scene_.camera, static_cast<int>(columns), static_cast<int>(rows));
  };
  rows_ = rays[1];
  columns_ = rays[2];
  if (std::min(rows_, columns_) >= Tile::side && std::max(rows_, columns_) <= max_side) {
    for (std::size_t view = 0; view < chosen_.size(); ++view) add(columns_, rows_);
    return;
  }
  const std::int64_t count = std::ssize(chosen_) * rows_ * columns_;
  for (std::int64_t left = count / Tile::side; left > 0; left -= max_side) add(Tile::side, std::min(left, max_side));
  if (count % Tile::side != 0) add(count % Tile::side, 1);
}

Shape CallPlan::pixel_shape(const Shape& each) const {
  Shape shape{std::ssize(chosen_), rows_, columns_};
  shape.insert(shape.end(), each.begin(), each.end());
  return shape;
}

Shape CallPlan::own_shape(const std::string& name) const {
  const std::vector<std::string> names = parameter_names(scene_);
  if (std::ranges::count(names, name) == 0) {
    throw InputError("{:?} is no parameter of this scene{}; expected one of {}", name,
                     name == "tf" && has_colors(scene_) ? ", which holds colours" : "", fmt::join(names, ", "));
  }
  if (name == "camera" && is_given("rays"))
    throw InputError("camera: `rays` take the place of the cameras in this call; leave one of the two out");
  if (name == "tf" && is_given("volume") && call_.parameters.at("volume").shape.size() == 4)
    throw InputError("tf: the `volume` of this call holds colours, and so has no use for it; leave one of the two out");
  if (name == "camera") return {std::ssize(views_), camera_columns(views_)};
  if (name == "rays") return pixel_shape({6});
  if (name == "step") return {1};
  if (name == "bones") return {std::ssize(scene_.deformation.value().bones), 6};
  if (name == "skinning") return scene_.deformation.value().skinning->shape();
  if (name == "poses") return {std::ssize(scene_.meshes), 6};
  if (name == "vertices" || name == "colors") return {vertex_count(scene_.meshes), 3};
  if (name == "weights") return {std::ssize(scene_.volume->network->weights)};
  const TransferFunction& function = scene_.transfer_function;
  if (name == "tf")
    return {std::max<std::int64_t>(std::ssize(function.entries), 1), parameters_per_entry(function.type)};
  Shape shape = scene_.volume->shape();
  if (scene_.preshade) shape.push_back(4);
  return shape;
}

void CallPlan::require_rows(const Shape& found, const Shape& chosen, std::string_view meaning) const {
  Shape all = chosen;
  all[0] = view_count_;
  if (found == chosen || found == all) return;
  throw InputError("found the shape {}; expected {}{}{}", found, all,
                   all == chosen ? "" : fmt::format(" or {}", chosen), meaning);
}

void CallPlan::require_given_shape(const std::string& name, const Shape& found) const {
  if (name == "camera") require_rows(found, own_shape(name), ", a row for each of the scene's `views`");
  if (name == "step" && !found.empty() && found != Shape{1})
    require_rows(found, pixel_shape({}), " for each ray, or [1] for all");
  if (name == "tf") require_function_shape(scene_.transfer_function, found);
  if (name == "skinning") skinning_size(found, scene_.deformation.value().bones.size());
  if ((name == "weights" || name == "bones" || parameter_named(name).pass == AdjointPass::meshes) &&
      found != own_shape(name))
    throw InputError("found the shape {}; expected {}", found, own_shape(name));
  if (name == "volume" && grid_of(found).second == 1 && has_colors(scene_))
    throw InputError("found the shape {}; expected [z, y, x, 4], as the scene holds colours", found);
}

Shape CallPlan::shape(const std::string& name) const {
  const Shape own = own_shape(name);
  return is_given(name) ? call_.parameters.at(name).shape : own;
}

Rows CallPlan::rows(const std::string& name) const {
  if (!call_.views || !is_given(name)) return {};
  const Shape& found = call_.parameters.at(name).shape;
  const bool is_per_view = name == "step" ? found.size() == 3 : parameter_named(name).has_row_per_view;
  return is_per_view && found[0] == view_count_ ? Rows(chosen_) : Rows();
}

}  // namespace diffdvr
