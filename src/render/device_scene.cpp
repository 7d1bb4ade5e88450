#include "render/device_scene.hpp"

#include <algorithm>

#include "render/fields/skip_map.hpp"
#include "render/shading.hpp"

namespace diffdvr {

DeviceScene::DeviceScene(Device& device, Scene scene, std::unique_ptr<StoredField> field, Skipping skipping)
    : device_(device),
      scene_(std::move(scene)),
      box_(scene_.volume->index_to_world, scene_.volume->size),
      field_(std::move(field)),
      value_map_(diffdvr::value_map(scene_.transfer_function, *scene_.volume, field_->sampled_per_stored())),
      step_(scene_.render.step),
      function_(scene_.transfer_function) {
  const RenderSettings& render = scene_.render;
  job_.march = march_settings<float>(scene_, step_, box_);
  job_.background = background();
  job_.shading = shading_view(render.shading, box_, value_per_density());
  job_.density_sign = value_per_density() < 0 ? -1 : 1;
  if (render.projection_alpha.value_or(false))
    job_.projection_distance = static_cast<float>(render.projection_distance.value());
  store_table();
  if (skipping == Skipping::on && render.mode != Mode::mip) store_skip_map();
}

void DeviceScene::use(const Blocks& parameters) {
  const auto given = [&](const char* name) { return parameters.contains(name) ? parameters.at(name) : Block(); };
  cameras_ = given("camera");

  step_ = parameters.contains("step") ? parameters.at("step").numbers[0] : scene_.render.step;
  job_.march = march_settings<float>(scene_, step_, box_);

  const bool has_function = parameters.contains("tf");
  if (has_function || !has_own_function_) {
    function_ = has_function ? with_parameters(scene_.transfer_function, parameters.at("tf").numbers)
                             : scene_.transfer_function;
    store_table();
  }
  has_own_function_ = !has_function;

  field_parameters_ = given("volume");
  field_->use(field_parameters_.on_device.get());
  job_.skip_map = has_function || field_parameters_.on_device ? SkipMapView{} : skip_map_;
}

CameraParameters<double> DeviceScene::camera(const View& view, std::size_t index) const {
  return cameras_.numbers.empty() ? camera_parameters(view.camera)
                                  : camera_row(cameras_.numbers, cameras_.columns(), index);
}

TransferBounds DeviceScene::transfer_bounds() const {
  const bool can_be_opaque = scene_.render.mode == Mode::composite;
  return diffdvr::transfer_bounds(table_, can_be_opaque ? 1 / job_.march.step : std::numeric_limits<float>::max());
}

float DeviceScene::max_color() const {
  if (!scene_.volume->has_colors()) return max_lit_color(job_, max_table_color_);
  const Range colors = field_->value_range();
  return static_cast<float>(std::max({1.0, -colors.low, colors.high}));  // a black volume has derivatives by colour too
}

Rgba<float> DeviceScene::background() const {
  const auto& color = scene_.render.background;
  return color ? narrow<float>(Rgba<double>{color->x, color->y, color->z, 1}) : Rgba<float>{};
}

void DeviceScene::store_table() {
  table_ = transfer_table(function_, value_map_);
  max_table_color_ = transfer_bounds().value.color;
  job_.transfer = table_.view(rows_.assign(table_.rows<float>()), bins_.assign(table_.bins()));
}

void DeviceScene::store_skip_map() {
  const SkipMap map = make_skip_map(*field_, box_.size, visible_values(table_), device_.traits().skip_block);
  if (map.cubes.empty()) return;
  job_.skip_map = skip_map_ = {cubes_.assign(map.cubes), map.size, 1.0F / static_cast<float>(map.block),
                               static_cast<float>(device_.traits().skip_burst)};
}

RenderJob<float> DeviceScene::prepare(const ViewBatch& batch) {
  std::vector<ViewRays<float>> rays;
  for (const View& view : batch.views) {
    const auto frame = cameras_.numbers.empty() ? camera_frame(view.camera)
                                                : camera_frame(view.camera, camera(view, batch.first + rays.size()));
    rays.push_back(view_rays<float>(view, frame, box_));
  }
  RenderJob<float> job = job_;
  job.views = rays_.assign(rays);
  job.view_count = static_cast<int>(rays.size());
  job.width = batch.views.front().columns();
  job.height = batch.views.front().rows();
  job.pixels = pixels_.resize(batch.pixel_count());
  return job;
}

Image DeviceScene::image(const RenderJob<float>& job, std::size_t view) const {
  Image image(job.width, job.height);
  const std::size_t count = image.pixel_count();
  device_.download(image.pixels.data(), job.pixels + view * count, count * sizeof(Rgba<float>));
  return image;
}

}  // namespace diffdvr
