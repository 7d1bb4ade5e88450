#include <nlohmann/json.hpp>

#include "core/memory.hpp"
#include "io/json/paths.hpp"
#include "io/stream/file.hpp"
#include "io/volume/volume_sources.hpp"
#include "optimize/compression/compression.hpp"
#include "workflows/run/session.hpp"
#include "workflows/run/volume_input.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

void require_output(const Options& options) {
  const std::filesystem::path& path = options.output;
  std::error_code ignored;
  if (!is_network_name(path) || std::filesystem::is_directory(path, ignored))
    throw InputError("--output: found {}; expected a file's name that ends in .safetensors", path.string());
  if (is_scene_input(options))
    throw InputError("{}: it is a scene; compress takes the volume's own file", options.inputs[0].string());
  refuse_to_replace(volume_sources(options.inputs[0]), path);
  require_writable(path.parent_path());
}

CompressionRequest request_of(const CompressOptions& options, const Context& context) {
  CompressionRequest request{.ratio = options.ratio, .iterations = options.iterations};
  if (options.config.empty()) return request;
  const std::string name = options.config.string();
  const Json config =
      within("--config", [&] { return parse_json(read_settings_text(options.config, "a config"), name); });
  std::vector<std::string> warnings;
  within(name, [&] {
    request.network = volume_network(config.dump(), warnings);
    if (request.network->architecture.outputs() != 1) throw InputError("it has 4 outputs; compress needs 1");
    request.training = read_training_config(config, warnings);
  });
  context.warn(name, warnings);
  return request;
}

/// Of the weights as the file has them.
double psnr_of(const std::string& content, Device& device, const SourceVoxels& source) {
  const NeuralVolume stored = neural_volume_of(parse_safetensors(content));
  Model model(device, stored.network->architecture, Precision::half);
  Buffer<float> weights(device);
  model.use(weights.assign(stored.network->weights));
  return source.psnr(model);
}

}  // namespace

Result run_compress(const Options& options, const Context& context) {
  const Stopwatch clock;
  const std::string name = options.inputs[0].string();
  require_output(options);
  CompressionRequest request = request_of(options.compression, context);
  PendingDevice pending(options, context);
  const auto stop_if_asked = [&] { context.cancellation.stop_together(context.communicator); };
  Slabs slabs([&](const SlabSink* sink) { return input_volume(options, sink); }, available_memory() / 4);
  context.warn(name, slabs.volume().warnings);
  const SourceVoxels source = within(name, [&] { return SourceVoxels(std::move(slabs), stop_if_asked); });
  context.warn(name, source.header().warnings);

  Device& device = pending.get();
  request.source_bytes = source.stored_bytes();
  const CompressionPlan plan = plan_compression(source.header(), request, device);
  if (plan.lacks_memory)
    context.log(Level::warning,
                "{}: the memory holds fewer weights than the ratio allows, so the file is smaller and less exact",
                name);
  const Stopwatch training;
  NeuralVolume fitted{source.header()};
  {
    Progress progress(context, "steps", plan.iterations);
    const auto report = [&, shown = 0](int done, double loss) mutable {
      progress.advance(done - std::exchange(shown, done), fmt::format("loss {:.3g}", loss));
      stop_if_asked();
    };
    fitted.network = std::make_shared<const Network>(fit_voxels(device, source, plan, report));
  }
  const double training_seconds = training.seconds();
  const std::string content = encode_neural_volume(fitted, plan.levels);
  fitted.network.reset();
  const double psnr = psnr_of(content, device, source), bytes = static_cast<double>(content.size());
  write_file(options.output, content);
  context.log(Level::note, "Wrote {}: {}, a ratio of {:.4g}, with a PSNR of {:.2f} dB. Next:\n  diffdvr init {}",
              options.output.string(), format_bytes(bytes), request.source_bytes / bytes, psnr,
              shell_word(options.output));

  Json metrics = common_metrics(options, device, clock);
  metrics.update({{"psnr", psnr},
                  {"bytes", content.size()},
                  {"ratio", request.source_bytes / bytes},
                  {"weights", plan.network.architecture.weight_count()},
                  {"bits", plan.levels.bits},
                  {"iterations", plan.iterations},
                  {"optimize_seconds", training_seconds},
                  {"streamed", source.is_streamed()}});
  return {metrics};
}

}  // namespace diffdvr
