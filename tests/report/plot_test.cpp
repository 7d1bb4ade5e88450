#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <sstream>

#include "report/axis.hpp"
#include "report/line_plot.hpp"
#include "report/sphere_field.hpp"
#include "report/sphere_map.hpp"
#include "report/transfer_plot.hpp"
#include "report/xml.hpp"

namespace diffdvr {
namespace {

using testing::Contains;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsSupersetOf;
using testing::SizeIs;

constexpr double huge = std::numeric_limits<double>::max(), tiny = std::numeric_limits<double>::denorm_min();

/// Lists of values that leave an axis no ordinary range.
std::vector<std::vector<double>> awkward_values() {
  return {{},    {0},       {3},           {2, 2, 2},    {0, 0},       {-1, 5},        {0, 1e-3, 1},
          {NAN}, {tiny, 0}, {huge, -huge}, {tiny, huge}, {huge, huge}, {1, 1 + 1e-15}, {1, NAN, 2, INFINITY}};
}

void expect_sound(const std::string& svg) {
  for (auto element : test::parse_xml(svg)) {
    element.attributes.erase("href");
    element.attributes["text"] = element.text;
    for (const auto& [name, value] : element.attributes) {
      EXPECT_THAT(value, testing::Not(testing::ContainsRegex("nan|inf"))) << element.name << " " << name;
    }
  }
}

std::vector<std::string> labels_of(const Axis& axis) {
  std::vector<std::string> labels(axis.ticks.size());
  std::ranges::transform(axis.ticks, labels.begin(), &AxisTick::label);
  return labels;
}

/// Of a path of M and L commands.
std::vector<PlotPoint> corners(const test::Element& path) {
  std::istringstream commands(path.attributes.at("d"));
  std::vector<PlotPoint> points;
  PlotPoint point;
  for (char command = 0; commands >> command >> point.x >> point.y;) points.push_back(point);
  return points;
}

test::Element text_saying(const std::string& svg, const std::string& words) {
  std::vector<test::Element> texts = test::find_all(svg, "text");
  std::erase_if(texts, [&](const test::Element& text) { return text.text != words; });
  return texts.at(0);
}

TEST(Axis, HasRoundLabelsThatDiffer) {
  EXPECT_THAT(labels_of(linear_axis({-0.31, 0.3}, 4)), ElementsAre("-0.2", "0", "0.2"));
  EXPECT_THAT(labels_of(linear_axis({0.95547, 0.96064}, 3)), ElementsAre("0.956", "0.958", "0.960"));
  EXPECT_THAT(labels_of(linear_axis({0, 2}, 10, true)), ElementsAre("0", "1", "2"));
  EXPECT_THAT(labels_of(linear_axis({0, 1.6e-7}, 4)), ElementsAre("0", "5e-8", "1.0e-7", "1.5e-7"));
  EXPECT_THAT(labels_of(log_axis({0.01, 0.3}, 7)), ElementsAre("0.01", "0.02", "0.05", "0.1", "0.2"));
  EXPECT_THAT(labels_of(log_axis({1e-12, 1}, 4)), ElementsAre("1e-12", "1e-9", "1e-6", "1e-3", "1e0"));
  EXPECT_NEAR(log_axis({1e-4, 1}, 7).fraction(1e-2), 0.5, 1e-12);
}

TEST(Plots, CopeWithAwkwardValues) {
  for (const std::vector<double>& values : awkward_values()) {
    SCOPED_TRACE(testing::PrintToString(values));
    PlotSeries series, diagonal;
    SphereMap map{.paths = {{}, {}}};
    TransferPlot transfer{{{"a"}}, {0, 1, 0}, {-5, 5}};
    for (const double value : values) {
      series.points.push_back({static_cast<double>(series.points.size()), value});
      diagonal.points.push_back({value, value});
      map.samples.push_back({40.0 * map.samples.size(), 0, value});
      map.samples.push_back({value, value, value});
      map.markers.push_back({"mark", value, value});
      map.paths[0].push_back({value, value});
      transfer.curves[0].samples.push_back({value, 0, 1, value});
    }
    expect_sound(to_svg(LinePlot{.series = {series}}));
    expect_sound(to_svg(LinePlot{.series = {series}, .log_y = true}));
    expect_sound(to_svg(LinePlot{.series = {diagonal}}));
    expect_sound(to_svg(map));
    expect_sound(to_svg(transfer));
  }
}

TEST(LinePlot, PutsALonePointAtItsTicks) {
  const std::string svg = to_svg(LinePlot{.series = {{"", {{7, 300}}}}});
  const test::Element dot = test::find_all(svg, "circle").at(0);
  EXPECT_EQ(dot.number("cx"), text_saying(svg, "7").number("x"));
  EXPECT_NEAR(dot.number("cy"), text_saying(svg, "300").number("y"), 5);
}

TEST(LinePlot, ThinsALongCurveButKeepsSpikesAndGaps) {
  PlotSeries series;
  for (int i = 0; i < 100000; ++i) series.points.push_back({1.0 * i, i > 90000 && i < 95000 ? NAN : std::sin(i)});
  series.points[20000].y = 40;
  series.points[20001].y = -20;
  const std::string svg = to_svg(LinePlot{.series = {series}});
  EXPECT_LT(svg.size(), 60000);
  const std::vector<test::Element> paths = test::find_all(svg, "path");
  ASSERT_THAT(paths, SizeIs(2));
  const auto x = DoubleNear(text_saying(svg, "20000").number("x"), 0.2);
  for (const char* spike : {"40", "-20"}) {
    EXPECT_THAT(corners(paths[0]), Contains(FieldsAre(x, DoubleNear(text_saying(svg, spike).number("y"), 5))));
  }
}

TEST(LinePlot, IsLogarithmicUnlessAValueIsNegative) {
  const auto labels = [](double last) {
    return test::texts_of(to_svg(LinePlot{.series = {{"", {{0, 100}, {1, 0.01}, {2, last}}}}, .log_y = true}), "text");
  };
  EXPECT_THAT(labels(0), IsSupersetOf({"0.01", "0.1", "10"}));
  EXPECT_THAT(labels(-1), IsSupersetOf({"20", "40", "60"}));
}

TEST(TransferPlot, IsInTheFilesValues) {
  const TransferCurve peak{"<truth>", {{0, 0, 0, 0}, {1, 1, 1, 8}, {0, 0, 0, 0}}};
  const std::string svg = to_svg(TransferPlot{{peak, peak}, {}, {-1000, 3000}});
  EXPECT_THAT(corners(test::find_all(svg, "path").at(0)).at(1),
              FieldsAre(text_saying(svg, "1000").number("x"), DoubleNear(text_saying(svg, "8").number("y"), 5)));
  EXPECT_THAT(test::find_all(svg, "image"), SizeIs(2));
  EXPECT_THAT(test::texts_of(svg, "text"), Contains("&lt;truth&gt;"));
}

double smooth_value(double yaw, double pitch) {
  return std::pow(std::cos(pitch * radians_per_degree), 2) * std::sin(2 * yaw * radians_per_degree) +
         std::sin(pitch * radians_per_degree);
}

TEST(SphereField, FollowsASmoothFunctionOverTheSeamAndThePoles) {
  for (const int count : {1024, 100000}) {
    std::vector<SphereSample> samples(count);
    for (int i = 0; i < count; ++i) {
      const double yaw = std::fmod(i * 137.50776, 360),
                   pitch = std::asin((2 * i + 1.0) / count - 1) / radians_per_degree;
      samples[i] = {yaw, pitch, smooth_value(yaw, pitch)};
    }
    const SphereField field = fit_field(samples);
    double worst = 0;
    for (int pitch = -90; pitch <= 90; pitch += 5) {
      for (int yaw = 0; yaw < 360; yaw += 5) {
        worst = std::max(worst, std::abs(field.at({1.0 * yaw, 1.0 * pitch}) - smooth_value(yaw, pitch)));
      }
    }
    EXPECT_LT(worst, 0.025) << count << " samples, of values that span 2.5";
  }
}

TEST(SphereField, KeepsTheDetailOfSamplesOnOneRing) {
  std::vector<SphereSample> samples;
  for (int yaw = 0; yaw < 360; yaw += 5) samples.push_back({1.0 * yaw, 20, std::sin(8 * yaw * radians_per_degree)});
  const SphereField field = fit_field(samples);
  for (const auto& [yaw, pitch, value] : samples) EXPECT_NEAR(field.at({yaw, pitch}), value, 0.1);
}

/// The point of the map that lies at this place in the SVG.
SpherePoint on_map(const std::string& svg, const PlotPoint& place) {
  const test::Element raster = test::find_all(svg, "image").at(0);
  return {360 * (place.x - raster.number("x")) / raster.number("width"),
          90 - 180 * (place.y - raster.number("y")) / raster.number("height")};
}

testing::Matcher<SpherePoint> is_near(double yaw, double pitch) {
  return FieldsAre(DoubleNear(yaw, 0.1), DoubleNear(pitch, 0.1));
}

TEST(SphereMap, PutsMarkersWhereTheirDirectionsLie) {
  const std::string svg = to_svg(SphereMap{"", {{0, 0, 1}}, {{"a&b", -90, 45}, {"over the pole", 730, -100}}});
  std::vector<SpherePoint> found;
  for (const auto& ring : test::find_all(svg, "marker"))
    found.push_back(on_map(svg, {ring.number("cx"), ring.number("cy")}));
  EXPECT_THAT(found, ElementsAre(is_near(270, 45), is_near(190, -80)));
  EXPECT_THAT(test::texts_of(svg, "text"), Contains("a&amp;b"));
}

TEST(SphereMap, WrapsPathsInYaw) {
  const std::string svg = to_svg(SphereMap{"", {{0, 0, 1}}, {}, {{{350, 0}, {390, 40}, {-30, 60}}}});
  const std::vector<test::Element> paths = test::find_all(svg, "path");
  std::vector<SpherePoint> found;
  for (const PlotPoint& place : corners(paths.at(1))) found.push_back(on_map(svg, place));
  EXPECT_THAT(found, ElementsAre(is_near(350, 0), is_near(360, 10), is_near(0, 10), is_near(30, 40), is_near(0, 50),
                                 is_near(360, 50), is_near(330, 60)));
  EXPECT_EQ(std::ranges::count(paths.at(1).attributes.at("d"), 'M'), 3);
  const test::Element start = test::find_all(svg, "start").back();
  EXPECT_THAT(on_map(svg, {start.number("cx"), start.number("cy")}), is_near(350, 0));
  EXPECT_THAT(on_map(svg, corners(test::find_all(svg, "end").back()).at(0)), is_near(330, 60));
}

}  // namespace
}  // namespace diffdvr
