#include <nlohmann/json.hpp>

#include "core/number.hpp"
#include "loss/entropy.hpp"
#include "optimize/fit.hpp"
#include "report/sphere_map.hpp"
#include "workflows/output/fingerprint.hpp"
#include "workflows/output/pages.hpp"
#include "workflows/series/image_writer.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

class Sweep {
 public:
  Sweep(const Options& options, const Context& context)
      : options_(options),
        context_(context),
        scene_(swept_scene(options)),
        reservation_(options, context, output_path(options, options.inputs[0])),
        series_(options, context, scene_, pending_.room(context.communicator)),
        folder_(output_path(options, options.inputs[0]), series_.input_files(), series_.team().leads()),
        objective_(entropy_objective(series_.model().file, series_.views())) {
    for (const char* name : {"data.csv", "metrics.json"}) folder_.claim(shard_name(options, name));
    for (const char* name : {"best.png", "worst.png", "report.html"}) folder_.claim(name);
  }

  Result run() {
    InterruptibleDevice device(pending_.get(), context_.cancellation, series_.team());
    Renderer renderer(device, series_.model().scene);
    if (!scene_.frames) within(scene_.path.string(), [&] { require_something_in_sight(renderer, series_.views()); });
    Json figures = measure_all(renderer);
    const auto silent = [&] {
      return Result{{}, series_.failed_frames() > 0 ? ExitStatus::bad_input : ExitStatus::done};
    };
    if (!context_.communicator.leads() && series_.team().leads()) return silent();

    if (series_.failed_frames() > 0) figures["failed_frames"] = series_.failed_frames();
    folder_.write(shard_name(options_, "data.csv"), table());
    if (!options_.shard && finite_.count() == 0) figures.update(report(renderer, figures["sweep_seconds"]));
    if (!context_.communicator.leads()) return silent();  // it has helped with the pictures
    Json metrics = common_metrics(options_, device, clock_);
    metrics.update(figures);
    finite_.conclude(metrics);
    folder_.finish(options_, metrics);
    return result_of(std::move(metrics));
  }

 private:
  static SceneFile swept_scene(Options options) {
    if (SceneFile scene = input_scene(options, options.inputs[0]); scene.views) return scene;
    options.overrides.emplace_back("views.count=1024");  // as a key, so that the limit on images holds for it too
    return input_scene(options, options.inputs[0]);
  }

  /// Gives every rank the shard's entropies, and returns the figures of that.
  Json measure_all(Renderer& of_model) {
    const Stopwatch clock;
    const Part share = series_.share();
    Progress progress(context_, "views", (share.end - share.first) * (options_.formats.empty() ? 1 : 2));
    Journal journal(folder_, options_, context_, clock_);
    ImageWriter writer(options_, context_, series_, folder_, {options_.formats}, &journal, finite_);
    series_.visit([&](const Frame& frame) {
      std::optional<Renderer> own;
      Renderer& renderer = frame.loaded.scene.volume == series_.model().scene.volume
                               ? of_model
                               : own.emplace(of_model.device(), frame.loaded.scene);
      measure(renderer, frame, journal, progress);
      if (!options_.formats.empty()) writer.write(renderer.device(), frame, progress, &renderer);
    });
    context_.communicator.merge(entropies_);
    context_.communicator.sum(is_known_);
    finite_.sum_over_ranks();
    const TimeSpent earlier = journal.earlier_time();
    clock_.add(earlier.seconds);
    Json figures = writer.record();
    figures["sweep_seconds"] = clock.seconds() + earlier.work_seconds;
    return figures;
  }

  void measure(Renderer& renderer, const Frame& frame, Journal& journal, Progress& progress) {
    const std::string scene = fingerprint(frame.loaded);
    const auto set = [&](std::int64_t view, double entropy) {
      if (!series_.team().leads()) return;
      entropies_[frame.first_image + view] = entropy;
      is_known_[frame.first_image + view] = 1;
      progress.advance();
    };
    const auto name = [&](std::int64_t view) { return fmt::format("{}/{}", frame.number.value_or(0), view); };
    std::vector<std::int64_t> numbers;
    std::vector<View> missing;
    for (auto [view, end] = frame.views; view < end; ++view) {
      if (const std::string* known = journal.reuse(scene, name(view));
          series_.team().sum(known == nullptr ? 1 : 0) == 0) {
        set(view, to_number<double>(*known).value_or(0));
        continue;
      }
      numbers.push_back(view);
      missing.push_back(series_.views()[view]);
    }
    Loss loss(renderer, objective_);
    auto number = numbers.begin();
    for (const ViewBatch& batch : batches(missing, renderer.device().traits().batch_pixels)) {
      if (series_.is_stopping()) return;
      for (const double entropy : entropies(loss, batch.views)) {
        if (series_.team().leads() && finite_.number(fmt::format("the entropy of view {}", *number), entropy))
          journal.record(scene, name(*number), fmt::format("{}", entropy));
        set(*number++, entropy);
      }
    }
  }

  /// A view that is no orbit counts by its direction, about the axis of the scene's camera.
  SpherePoint place_of(std::int64_t image) const {
    const Camera& camera = series_.views()[image % std::ssize(series_.views())].camera;
    if (camera.type == Camera::Type::orbit) return {camera.yaw, camera.pitch};
    const auto [yaw, pitch] = orbit_angles(as_orbit(series_.model().file.camera).up_axis, camera_frame(camera).front);
    return {yaw, pitch};
  }

  /// With images, it is the table of a Cinema database, whose columns of file names start with FILE.
  std::string table() const {
    const std::vector<ImageFormat>& formats = options_.formats;
    std::string text = scene_.frames ? "yaw,pitch,entropy,frame" : "yaw,pitch,entropy";
    for (const ImageFormat format : formats)
      text += format == formats.front() ? ",FILE" : fmt::format(",FILE_{}", extension(format));
    for (std::int64_t image = 0; image < series_.image_count(); ++image) {
      if (is_known_[image] == 0) continue;
      text += fmt::format("\n{},{},{}", place_of(image).yaw, place_of(image).pitch, entropies_[image]);
      if (scene_.frames) text += fmt::format(",{}", *series_.frame_of_image(image));
      for (const ImageFormat format : formats) text += "," + ImageNames().name(series_, image, format);
    }
    return text + "\n";
  }

  /// Each view with its mean entropy over the frames.
  std::vector<SphereSample> samples() const {
    std::vector<SphereSample> all;
    for (std::int64_t view = 0; view < std::ssize(series_.views()); ++view) {
      double sum = 0, frames = 0;
      for (std::int64_t image = view; image < series_.image_count(); image += std::ssize(series_.views())) {
        sum += entropies_[image];
        frames += static_cast<double>(is_known_[image]);
      }
      all.push_back({place_of(view).yaw, place_of(view).pitch, sum / frames});
    }
    return all;
  }

  Json report(Renderer& renderer, double seconds) {
    SphereMap map{.value_title = scene_.frames ? "entropy, mean over the frames" : "entropy", .samples = samples()};
    const auto worst = std::ranges::min_element(map.samples, {}, &SphereSample::value);
    const auto best = std::ranges::max_element(map.samples, {}, &SphereSample::value);
    Json figures{{"entropy", best->value}};
    std::vector<Picture> pictures;
    for (const auto& [name, sample] : {std::pair("best", best), std::pair("worst", worst)}) {
      const auto view = sample - map.samples.begin();
      const auto [yaw, pitch, entropy] = *sample;
      pictures.push_back(
          {fmt::format("The {} view: yaw {:.1f}, pitch {:.1f}, entropy {:.5f}", name, yaw, pitch, entropy),
           renderer.render(series_.views()[view])});
      context_.log(Level::note, "{}", pictures.back().caption);
      finite_.array(fmt::format("the {} view", name), pictures.back().image.pixels);
      folder_.write(fmt::format("{}.png", name), encode_image(pictures.back().image, ImageFormat::png));
      map.markers.push_back({name, yaw, pitch});
      figures[name] = {{"view", view}, {"yaw", yaw}, {"pitch", pitch}, {"entropy", entropy}};
    }

    Page page = start_page("Entropy over the sphere", scene_, renderer.device());
    page.figures({{"Greatest entropy", fmt::format("{:.5f}", best->value)},
                  {"Least entropy", fmt::format("{:.5f}", worst->value)},
                  {"Views", fmt::format("{} in {:.2f} s", series_.image_count(), seconds)}});
    page.plot("sphere.svg", to_svg(map));
    page.pictures(pictures);
    show_transfer_functions(page, {{"", series_.model().scene}});
    write_page(context_, folder_, page);
    return figures;
  }

  const Options& options_;
  const Context& context_;
  Stopwatch clock_;
  PendingDevice pending_{options_, context_};
  SceneFile scene_;
  FolderReservation reservation_;
  Series series_;
  OutputFolder folder_;
  CheckedObjective objective_;
  FiniteCheck finite_{context_};
  std::vector<double> entropies_ = std::vector<double>(series_.image_count());
  std::vector<std::int64_t> is_known_ = std::vector<std::int64_t>(series_.image_count());
};

}  // namespace

Result run_entropy_sweep(const Options& options, const Context& context) { return Sweep(options, context).run(); }

}  // namespace diffdvr
