#include "report/page.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "report/colors.hpp"
#include "report/line_plot.hpp"
#include "report/markup.hpp"
#include "report/pictures.hpp"
#include "report/xml.hpp"
#include "scene/values/histogram.hpp"

namespace diffdvr {
namespace {

using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::FloatNear;
using testing::HasSubstr;
using testing::Not;

Image filled(int width, int height, float grey, float alpha) {
  Image image(width, height);
  for (std::size_t i = 0; i < image.pixels.size(); ++i) image.pixels[i] = i % 4 == 3 ? alpha : grey;
  return image;
}

std::vector<float> color_at(const Image& image, int column, int row) {
  return {image.at(column, row), image.at(column, row) + 3};
}

template <class T>
PlacedVolume volume_of(const Size3& size, const std::vector<T>& values, double scale = 1) {
  Array<T> voxels(values.size());
  std::ranges::copy(values, voxels.begin());
  return {size, static_cast<int>(values.size() / product(size)), std::move(voxels), scale};
}

TEST(Escape, KeepsTextAndSpellsOutWhatXmlCannotHold) {
  EXPECT_EQ(escape("<a b=\"c\">&'\t\n"), "&lt;a b=&quot;c&quot;&gt;&amp;&#39;&#9;&#10;");
  EXPECT_EQ(escape("Schädel 頭 😀"), "Schädel 頭 😀");
  EXPECT_EQ(escape(std::string_view("\0\x1b\x7f", 3)), R"(\x00\x1b\x7f)");
  EXPECT_EQ(escape("Latin-1 \xe4<"), R"(Latin-1 \xe4&lt;)");
  EXPECT_EQ(escape("cut \xe9\xa0"), R"(cut \xe9\xa0)");
  for (const char* barred :
       {"\xc0\xbc", "\xe0\x80\xbc", "\xc2\x9b", "\xed\xa0\x80", "\xef\xbf\xbf", "\xf4\x90\x80\x80"}) {
    EXPECT_EQ(escape(barred).size(), 4 * std::string_view(barred).size()) << escape(barred);
  }
}

TEST(Page, IsWellFormedAndKeepsAllTextAsText) {
  const std::string name = "<script>\"{}&";
  Page page(name, name);
  page.heading(name);
  page.paragraph(name);
  page.figures({{name, name}});
  page.pictures({{name, filled(2, 2, 1, 1)}, {name, {}}});
  page.pictures({});
  page.table({name}, {{name, name}, {}});
  const std::string svg = to_svg(LinePlot{name, name, {{name, {{0, 1}}}}});
  page.plot(name, svg);

  const std::string html = page.html();
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  for (const char* tag : {"title", "h1", "h2", "p", "dt", "dd", "th", "td", "a"}) {
    EXPECT_THAT(test::texts_of(html, tag), testing::AllOf(testing::SizeIs(testing::Gt(0)), Each(escape(name)))) << tag;
  }
  EXPECT_EQ(test::find_all(html, "a").at(0).attributes.at("href"), "%3Cscript%3E%22%7B%7D%26");
  EXPECT_THAT(test::find_all(html, "img").at(0).attributes.at("src"),
              testing::StartsWith("data:image/png;base64,iVBOR"));
  EXPECT_THAT(html, HasSubstr(svg));
  EXPECT_THAT(page.plots(), ElementsAre(testing::FieldsAre(name, svg)));
}

TEST(Page, SetsOnlyColumnsOfNumbersFlushRight) {
  Page page("", "");
  page.table({}, {{"0001.png", "31.2 dB"}, {"0002.png", "inf"}, {"3", "-1e-05"}});
  EXPECT_THAT(test::texts_of(page.html(), "number"), ElementsAre("31.2 dB", "inf", "-1e-05"));
}

TEST(Page, PutsDarkVolumesOnALightBackdrop) {
  const auto count = [](const std::vector<Picture>& row, const std::string& kind) {
    Page page("", "");
    page.pictures(row);
    return test::find_all(page.html(), kind).size();
  };
  EXPECT_EQ(count({{"", filled(4, 4, 0, 0.5F)}, {"", filled(64, 64, 1, 1)}}, "pictures on-light"), 1);
  EXPECT_EQ(count({{"", filled(4, 4, 0.4F, 0.5F)}, {"", filled(64, 64, 0, 1)}}, "pictures on-dark"), 1);
  EXPECT_EQ(count({{"", filled(4, 4, 1, 1)}, {"", filled(300, 4, 1, 1)}}, "tiny"), 1);
}

TEST(Pictures, ReductionAveragesPartBlocksToo) {
  Image image = filled(5, 1, 0.5F, 1);
  image.at(0, 0)[0] = 1;
  const Image small = reduced(image, 3);
  EXPECT_EQ(small.width, 3);
  EXPECT_EQ(small.height, 1);
  EXPECT_THAT(color_at(small, 0, 0), ElementsAre(0.75, 0.5, 0.5));
  EXPECT_THAT(color_at(small, 2, 0), Each(0.5));
}

TEST(Pictures, TheGreatestDifferenceIsWhiteAtAnySize) {
  const Image a = filled(9, 4, 0.5F, 1);
  Image b = a;
  EXPECT_EQ(difference_picture(a, b).scale, 0);
  EXPECT_THAT(color_at(difference_picture(a, b).image, 0, 0), Each(0));
  b.at(8, 3)[3] = 0.75F;
  b.at(0, 0)[1] = NAN;
  const auto [image, scale] = difference_picture(a, b);
  EXPECT_EQ(scale, 0.25);
  EXPECT_THAT(color_at(image, 8, 3), Each(FloatNear(1, 1e-3)));
  EXPECT_THAT(color_at(image, 7, 3), Each(0));
  EXPECT_THAT(color_at(image, 0, 0), ElementsAre(0, 1, 1));
  const Image small = difference_picture(a, b, 3).image;
  ASSERT_EQ(small.pixel_count(), 3 * 2);
  EXPECT_THAT(color_at(small, 2, 1), Each(FloatNear(1, 1e-3)));
  EXPECT_THROW(difference_picture(a, filled(4, 9, 0, 0)), InputError);
}

TEST(Pictures, ColourMapsGrowLighter) {
  for (const auto map : {value_color, heat_color}) {
    const auto luma = [&](int step) { return dot(map(step / 16.0), {0.21, 0.72, 0.07}); };
    for (int step = 0; step < 16; ++step) EXPECT_LT(luma(step), luma(step + 1));
  }
}

TEST(Pictures, ASliceIsUprightAndInProportion) {
  std::vector<std::uint8_t> values(27);
  std::iota(values.begin(), values.end(), 0);
  PlacedVolume volume = volume_of({3, 3, 3}, values, 1.0 / 32);
  volume.index_to_world.axes[2] = {0, 0, 2.5};
  const Image front = slice_picture(volume, 1);
  EXPECT_NEAR(1.0 * front.height / front.width, 2.5, 0.01);
  EXPECT_THAT(color_at(front, 0, 0), Each(21.0 / 32));
  EXPECT_THAT(color_at(front, front.width - 1, front.height - 1), Each(5.0 / 32));
  EXPECT_THAT(color_at(slice_picture(volume, 0), 0, 0), Each(19.0 / 32));
  EXPECT_THAT(color_at(slice_picture(volume, 2, {0, 0.5}), 0, 0), Each(15.0 / 16));
}

TEST(Pictures, ASliceOfColoursHidesWhatDoesNotAbsorb) {
  std::vector<float> values;
  for (int node = 0; node < 8; ++node) values.insert(values.end(), {1, 0.5F, 0, node % 2 == 0 ? 7.0F : 0.0F});
  const Image slice = slice_picture(volume_of({2, 2, 2}, values), 2);
  EXPECT_THAT(color_at(slice, 0, 0), ElementsAre(1, 0.5, 0));
  EXPECT_THAT(color_at(slice, slice.width - 1, 0), Each(0));
}

TEST(Histogram, HasNoCombOnEightBitLevels) {
  std::vector<std::uint8_t> bytes(256);
  std::iota(bytes.begin(), bytes.end(), 0);
  std::vector<float> floats(256);
  std::ranges::transform(bytes, floats.begin(), [](std::uint8_t level) { return level / 255.0F; });
  for (const PlacedVolume& volume : {volume_of({4, 8, 8}, bytes, 1.0 / 255), volume_of({4, 8, 8}, floats)}) {
    for (const int bins : {100, 256, 700}) {
      const std::vector<double> shares = histogram(volume, bins);
      EXPECT_NEAR(std::accumulate(shares.begin(), shares.end(), 0.0), 1, 1e-12);
      EXPECT_THAT(std::vector(shares.begin() + 1, shares.end() - 1), Each(DoubleNear(255.0 / 256 / bins, 1e-6)));
    }
  }
}

TEST(Histogram, KeepsLabelsAsSpikes) {
  const PlacedVolume labels = volume_of<float>({2, 2, 2}, {-3, 0, 0, 0, 0.5F, 0.5F, 1, 9});
  EXPECT_THAT(histogram(labels, 4), ElementsAre(0.5, 0, 0.25, 0.25));
  EXPECT_EQ(exact_histogram(labels, 4), histogram(labels, 4));
  EXPECT_THAT(histogram(volume_of({2, 2, 2}, std::vector(32, 1.0F)), 4), ElementsAre());
}

}  // namespace
}  // namespace diffdvr
