// The C interface's functions on scenes.
#include "capi/arguments.hpp"
#include "capi/handle.hpp"
#include "capi/watching.hpp"
#include "workflows/library/open_scene.hpp"

struct diffdvr_scene {
  diffdvr_scene(diffdvr::Options options, const std::optional<diffdvr::ArrayView>& volume,
                const diffdvr::Context& context, int thread_count)
      : open(std::move(options), volume, context), handle(thread_count, open.traits().gpu.has_value()) {}

  diffdvr::OpenScene open;
  diffdvr::capi::Handle handle;
  std::vector<std::string> names = diffdvr::parameter_names(open.scene());
};

namespace diffdvr::capi {
namespace {

constexpr std::string_view an_open_scene = "one from diffdvr_scene_open";

void use(diffdvr_scene* given, const diffdvr_call* call, bool only_queues,
         const std::function<void(OpenScene&, const Call&)>& work) {
  diffdvr_scene& scene = pointee(given, "scene", an_open_scene);
  scene.handle.use(call, only_queues, [&](const Call& checked) { work(scene.open, checked); });
}

Options options_of(const diffdvr_scene_options& given) {
  if (given.path == nullptr && given.json == nullptr)
    throw InputError("options: path and json are both NULL; expected a scene's file, or its text");
  Options options{.command = "an open scene", .inputs = {given.path == nullptr ? "scene" : given.path}};
  if (given.json != nullptr) options.scene_text = given.json;
  options.overrides = texts_of(given.set, given.set_count, "set");
  options.device = parse_device(given.device == nullptr ? "auto" : given.device);
  return options;
}

}  // namespace
}  // namespace diffdvr::capi

using namespace diffdvr;        // NOLINT(google-build-using-namespace): the C functions can be in none
using namespace diffdvr::capi;  // NOLINT(google-build-using-namespace)

diffdvr_status diffdvr_scene_open(const diffdvr_scene_options* options, diffdvr_scene** scene) {
  if (scene != nullptr) *scene = nullptr;
  return guarded([&] {
    diffdvr_scene*& result = pointee(scene, "scene", "a place for the scene");
    const diffdvr_scene_options given = sized(options, "options");
    const Options checked = options_of(given);
    const auto volume = given.volume == nullptr ? std::nullopt : std::optional(host_array_of(given.volume, "volume"));
    const int threads = thread_count(given.threads);
    Watcher{given.callback, given.user, threads}.run([&](const Context& context) {
      auto opened = std::make_unique<diffdvr_scene>(checked, volume, context, threads);
      if (context.cancellation.is_requested()) throw Stopped();
      result = opened.release();
    });
  });
}

void diffdvr_scene_close(diffdvr_scene* scene) {
  if (scene != nullptr && !scene->handle.is_lost()) std::default_delete<diffdvr_scene>()(scene);
}

diffdvr_status diffdvr_scene_device(const diffdvr_scene* scene, int32_t* device_type, int32_t* device_id) {
  return guarded([&] {
    const std::optional<int> gpu = pointee(scene, "scene", an_open_scene).open.traits().gpu;
    pointee(device_type, "device_type", "a place for it") = gpu ? DIFFDVR_CUDA : DIFFDVR_CPU;
    pointee(device_id, "device_id", "a place for it") = gpu.value_or(0);
  });
}

const char* diffdvr_parameter_name(const diffdvr_scene* scene, size_t index) {
  return scene == nullptr || index >= scene->names.size() ? nullptr : scene->names[index].c_str();
}

diffdvr_status diffdvr_shape(diffdvr_scene* scene, const diffdvr_call* call, const char* name, int64_t shape[4],
                             int32_t* ndim) {
  return guarded([&] {
    const std::string wanted = text_of(name, "name", R"(a parameter's name, or "images")");
    const Call checked = call_of(whole_call(call));
    const CallPlan plan = pointee(scene, "scene", an_open_scene).open.plan(checked);
    const Shape found = wanted == "images" ? plan.image_shape() : plan.shape(wanted);
    std::ranges::copy(found, &pointee(shape, "shape", "room for four lengths"));
    pointee(ndim, "ndim", "a place for it") = static_cast<int32_t>(found.size());
  });
}

diffdvr_status diffdvr_parameter(diffdvr_scene* scene, const char* name, const diffdvr_array* values) {
  return guarded([&] {
    const std::string wanted = text_of(name, "name", "a parameter's name");
    const ArrayView result = array_of(values, "values");
    use(scene, nullptr, false,
        [&](OpenScene& open, const Call& call) { open.parameter(wanted, result, call.cancellation); });
  });
}

diffdvr_status diffdvr_render(diffdvr_scene* scene, const diffdvr_call* call, const diffdvr_array* images) {
  return guarded([&] {
    const ArrayView result = array_of(images, "images");
    use(scene, call, result.gpu.has_value(),
        [&](OpenScene& open, const Call& checked) { open.render(checked, result); });
  });
}

diffdvr_status diffdvr_backward(diffdvr_scene* scene, const diffdvr_call* call, const diffdvr_array* d_images,
                                const diffdvr_array* images, const diffdvr_named_array* gradients,
                                size_t gradient_count) {
  return guarded([&] {
    const ArrayView given = array_of(d_images, "d_images");
    const auto known = optional_array_of(images, "images");
    const ArrayViews results = arrays_of(gradients, gradient_count, "gradients");
    use(scene, call, given.gpu.has_value(),
        [&](OpenScene& open, const Call& checked) { open.backward(checked, given, known, results); });
  });
}

diffdvr_status diffdvr_jvp(diffdvr_scene* scene, const diffdvr_call* call, const diffdvr_named_array* tangents,
                           size_t tangent_count, const diffdvr_array* result) {
  return guarded([&] {
    const ArrayViews given = arrays_of(tangents, tangent_count, "tangents");
    const ArrayView images = array_of(result, "result");
    use(scene, call, images.gpu.has_value(),
        [&](OpenScene& open, const Call& checked) { open.jvp(checked, given, images); });
  });
}

diffdvr_status diffdvr_unpose(diffdvr_scene* scene, const diffdvr_call* call, const diffdvr_unpose_arrays* arrays) {
  return guarded([&] {
    const diffdvr_unpose_arrays given = sized(arrays, "arrays");
    UnposeArrays views{array_of(given.points, "points"), optional_array_of(given.roots, "roots"),
                       optional_array_of(given.found, "found"), optional_array_of(given.d_roots, "d_roots")};
    for (const auto& [name, array] :
         {std::pair("points", given.d_points), {"bones", given.d_bones}, {"skinning", given.d_skinning}}) {
      if (array != nullptr) views.gradients[name] = array_of(array, std::string("d_") + name);
    }
    use(scene, call, views.points.gpu.has_value(),
        [&](OpenScene& open, const Call& checked) { open.unpose(checked, views); });
  });
}

diffdvr_status diffdvr_scene_save(diffdvr_scene* scene, const diffdvr_call* call, const char* path,
                                  const char* const* set, size_t set_count) {
  return guarded([&] {
    const std::string name = text_of(path, "path", "the name of a .json");
    const std::vector<std::string> overrides = texts_of(set, set_count, "set");
    use(scene, call, false, [&](OpenScene& open, const Call& checked) { open.save(checked, name, overrides); });
  });
}
