#include "workflows/output/pages.hpp"

#include <algorithm>

#include "render/fields/preshade.hpp"
#include "report/line_plot.hpp"
#include "report/pictures.hpp"
#include "report/transfer_plot.hpp"
#include "scene/values/histogram.hpp"
#include "workflows/build_info.hpp"

namespace diffdvr {
namespace {

constexpr int picture_side = 512, curve_samples = 513;

TransferCurve curve_of(const std::string& label, const Scene& scene) {
  TransferCurve curve{label};
  for (const auto& [r, g, b, a] : sample_evenly(scene.transfer_function, scene.volume->range, curve_samples))
    curve.samples.push_back({r, g, b, a});
  return curve;
}

}  // namespace

Page start_page(const std::string& title, const SceneFile& scene, const Device& device) {
  return {title, fmt::format("{}, by diffdvr {} on {}", scene.path.string(), version(), device.traits().name)};
}

void show_comparison(Page& page, std::vector<Picture> row, const Image& result, Image reference) {
  for (std::size_t i = 0; i < reference.pixels.size(); ++i) {  // pixels that are left out differ by nothing
    if (std::isnan(reference.pixels[i])) reference.pixels[i] = result.pixels[i];
  }
  DifferencePicture difference = difference_picture(result, reference, picture_side);
  row.push_back({"Result", result});
  const float brightest = std::ranges::max(reference.pixels);
  row.push_back({"Reference", std::move(reference)});
  if (brightest > 1) {  // as line integrals often are
    for (Picture& picture : row) {
      for (std::size_t i = 0; i < picture.image.pixels.size(); ++i)
        picture.image.pixels[i] /= i % 4 == 3 ? 1 : brightest;
    }
    row.back().caption += fmt::format("; white is {:.3g}", brightest);
  }
  row.push_back({fmt::format("Difference; white is {:.2g}", difference.scale), std::move(difference.image)});
  page.pictures(row);
}

void show_loss_curve(Page& page, const History& history) {
  LinePlot plot{.x_title = "update", .y_title = "loss", .log_y = true};
  for (std::size_t i = 0; i < history.rows.size(); ++i) {
    const HistoryRow& row = history.rows[i];
    const std::string& name = history.stages[row.stage].name;
    if (i == 0 || name != history.stages[history.rows[i - 1].stage].name) plot.series.push_back({name});
    plot.series.back().points.push_back({static_cast<double>(i), row.loss});
  }
  page.heading("Loss");
  page.plot("loss.svg", to_svg(plot));
}

void show_transfer_functions(Page& page, const std::vector<std::pair<std::string, Scene>>& scenes) {
  const PlacedVolume& volume = *scenes.front().second.volume;
  if (volume.has_colors() || volume.is_stand_in) return;
  TransferPlot plot{.histogram = histogram(volume, 256), .range = volume.range};
  for (const auto& [label, scene] : scenes) plot.curves.push_back(curve_of(label, scene));
  page.heading("Transfer function");
  page.plot("transfer_function.svg", to_svg(plot));
}

void write_page(const Context& context, const OutputFolder& folder, const Page& page) {
  for (const PlotFile& plot : page.plots()) folder.write(plot.file_name, plot.svg);
  folder.write("report.html", page.html());
  context.log(Level::note, "Wrote {}", (folder.path() / "report.html").string());
}

}  // namespace diffdvr
