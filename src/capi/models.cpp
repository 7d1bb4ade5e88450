// The C interface's functions on neural models.
#include "capi/arguments.hpp"
#include "capi/handle.hpp"
#include "capi/watching.hpp"
#include "workflows/library/open_model.hpp"

struct diffdvr_model {  // NOLINT(readability-identifier-naming): diffdvr.h names it
  diffdvr_model(const diffdvr::ModelOptions& options, const diffdvr::Context& context, int thread_count)
      : open(options, context), handle(thread_count, open.traits().gpu.has_value()) {}

  diffdvr::OpenModel open;
  diffdvr::capi::Handle handle;
  diffdvr_model_info info{open.architecture().inputs, open.architecture().outputs(), open.architecture().weight_count(),
                          open.traits().gpu ? DIFFDVR_CUDA : DIFFDVR_CPU, open.traits().gpu.value_or(0)};
};

using namespace diffdvr;        // NOLINT(google-build-using-namespace): the C functions can be in none
using namespace diffdvr::capi;  // NOLINT(google-build-using-namespace)

namespace {

constexpr std::string_view an_open_model = "one from diffdvr_model_open";

ModelOptions options_of(const diffdvr_model_options& given) {
  const auto unless_zero = [](int count) { return count == 0 ? std::nullopt : std::optional(count); };
  return {text_of(given.config, "config", "the text of a tiny-cuda-nn config"),
          unless_zero(given.inputs),
          unless_zero(given.outputs),
          parse_device(given.device == nullptr ? "auto" : given.device),
          given.is_float32 != 0 ? Precision::full : Precision::half,
          given.is_encoding != 0};
}

}  // namespace

diffdvr_status diffdvr_model_open(const diffdvr_model_options* options, diffdvr_model** model) {
  if (model != nullptr) *model = nullptr;
  return guarded([&] {
    diffdvr_model*& result = pointee(model, "model", "a place for the model");
    const diffdvr_model_options given = sized(options, "options");
    const int threads = thread_count(given.threads);
    Watcher{given.callback, given.user, threads}.run([&](const Context& context) {
      auto opened = std::make_unique<diffdvr_model>(options_of(given), context, threads);
      if (context.cancellation.is_requested()) throw Stopped();
      result = opened.release();
    });
  });
}

void diffdvr_model_close(diffdvr_model* model) {
  if (model != nullptr && !model->handle.is_lost()) std::default_delete<diffdvr_model>()(model);
}

const diffdvr_model_info* diffdvr_model_describe(const diffdvr_model* model) {
  return model == nullptr ? nullptr : &model->info;
}

diffdvr_status diffdvr_model_initial_params(diffdvr_model* model, uint64_t seed, const diffdvr_array* params) {
  return guarded([&] {
    const ArrayView result = array_of(params, "params");
    const diffdvr_call waiting{.size = sizeof waiting, .waits = 1};
    pointee(model, "model", an_open_model).handle.use(&waiting, false, [&](const Call& call) {
      model->open.initial_weights(seed, result, call);
    });
  });
}

diffdvr_status diffdvr_model_evaluate(diffdvr_model* model, const diffdvr_call* call,
                                      const diffdvr_model_arrays* arrays) {
  return guarded([&] {
    const diffdvr_model_arrays given = sized(arrays, "arrays");
    const ModelViews views{array_of(given.params, "params"),
                           array_of(given.points, "points"),
                           optional_array_of(given.outputs, "outputs"),
                           optional_array_of(given.d_outputs, "d_outputs"),
                           optional_array_of(given.d_params, "d_params"),
                           optional_array_of(given.d_points, "d_points"),
                           optional_array_of(given.tangents, "tangents")};
    pointee(model, "model", an_open_model).handle.use(call, views.points.gpu.has_value(), [&](const Call& checked) {
      model->open.evaluate(views, checked);
    });
  });
}
