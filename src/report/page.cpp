#include "report/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "report/markup.hpp"
#include "report/pictures.hpp"

namespace diffdvr {
namespace {

constexpr std::string_view style = R"(
:root{color-scheme:light dark;--ink:#1f242b;--faint:#5c6570;--paper:#fff;--panel:#f3f5f8;--rule:#dde1e7}
@media screen and (prefers-color-scheme:dark){
:root{--ink:#dfe3e9;--faint:#9aa3af;--paper:#16191e;--panel:#20252c;--rule:#333a44}}
body{max-width:880px;margin:36px auto 56px;padding:0 20px;color:var(--ink);background:var(--paper);
font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}
h1{margin:0;font-size:27px;line-height:1.25}
h2{margin:34px 0 14px;padding-bottom:5px;border-bottom:1px solid var(--rule);font-size:18px;break-after:avoid}
header p{margin:4px 0 22px;color:var(--faint)}
dl{display:flex;flex-wrap:wrap;gap:12px;margin:16px 0}
dl div{flex:1 1 auto;min-width:96px;max-width:260px;padding:10px 14px;border-radius:8px;background:var(--panel)}
dt,figcaption,th{color:var(--faint);font-size:13px}
dd{margin:0;font-size:21px;font-weight:600}
figure{margin:16px 0;break-inside:avoid}
figcaption{margin-top:4px}
figure>svg{display:block;width:100%;height:auto}
svg+figcaption{margin:0;text-align:right}
a{color:inherit}
.pictures{display:grid;gap:12px;margin:16px 0}
.pictures figure{margin:0}
img{display:block;min-width:8px;min-height:8px;max-width:100%;outline:1px solid var(--rule);outline-offset:-1px;
-webkit-print-color-adjust:exact;print-color-adjust:exact}
.on-dark img{background:repeating-conic-gradient(#0b0c0e 0 25%,#17191d 0 50%) 0 0/16px 16px}
.on-light img{background:repeating-conic-gradient(#fff 0 25%,#eceef1 0 50%) 0 0/16px 16px}
.tiny{image-rendering:pixelated}
table{margin:16px 0;border-collapse:collapse;font-size:14px;font-variant-numeric:tabular-nums}
th,td{padding:5px 12px;border-bottom:1px solid var(--rule);text-align:left;vertical-align:top}
th{overflow-wrap:normal}
th:first-child,td:first-child{padding-left:0}
tr,dl{break-inside:avoid}
.number{text-align:right;overflow-wrap:normal}
td.number,td.short{white-space:nowrap}
@media print{body{margin:0;padding:0}dl div{border:1px solid var(--rule)}}
)";

/// Whether what floats on a transparent ground is so dark that it would be lost on black.
bool needs_light_backdrop(const std::vector<Image>& images) {
  double light = 0, cover = 0;
  for (const Image& image : images) {
    double image_light = 0, image_cover = 0;
    for (std::size_t i = 0; i < image.pixels.size(); i += 4) {
      const float* pixel = &image.pixels[i];
      const float max_color = std::max({pixel[0], pixel[1], pixel[2]});
      image_light += max_color > 0 ? std::min(max_color, 1.0F) : 0;
      image_cover += pixel[3] > 0 ? std::min(pixel[3], 1.0F) : 0;
    }
    if (image_cover > 0.999 * image.pixel_count()) continue;
    light += image_light;
    cover += image_cover;
  }
  return light < 0.25 * cover;
}

std::string image_element(const Image& image, std::string_view caption) {
  if (image.pixel_count() == 0) return "";
  constexpr int greatest_height = 432, longest_tiny_side = 160;
  const bool tiny = std::max(image.width, image.height) <= longest_tiny_side;
  return fmt::format(R"(<img{} style="width:{:.0f}px" alt="{}" src="{}"/>)", tiny ? R"( class="tiny")" : "",
                     1.0 * greatest_height * image.width / image.height, escape(caption), data_uri(image));
}

/// Such as "-0.5" or "31.2 dB", but not "0001.png".
bool is_number(std::string_view cell) {
  const std::string_view word = cell.substr(0, cell.find(' '));
  return cell.size() <= 24 && word.find_first_not_of("0123456789+-.e%°") == std::string_view::npos &&
         word.find_first_of("0123456789") != std::string_view::npos;
}

/// By majority, as a column of numbers may also hold "inf" or a dash.
bool is_number_column(const std::vector<std::vector<std::string>>& rows, std::size_t column) {
  std::ptrdiff_t votes = 0;
  for (const auto& row : rows) {
    if (column < row.size() && !row[column].empty()) votes += is_number(row[column]) ? 1 : -1;
  }
  return votes > 0;
}

/// A file name as a relative address.
std::string address(std::string_view file_name) {
  std::string encoded;
  for (const unsigned char byte : file_name) {
    const bool plain = byte < 0x80 && (std::isalnum(byte) || byte == '.' || byte == '-' || byte == '_');
    encoded += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return encoded;
}

}  // namespace

Page::Page(std::string title, std::string subtitle) : title_(std::move(title)), subtitle_(std::move(subtitle)) {}

void Page::heading(std::string_view text) { body_ += fmt::format("<h2>{}</h2>\n", escape(text)); }

void Page::paragraph(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", escape(text)); }

void Page::figures(const std::vector<Figure>& row) {
  body_ += "<dl>\n";
  for (const auto& [label, value] : row) {
    body_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>\n", escape(label), escape(value));
  }
  body_ += "</dl>\n";
}

void Page::pictures(const std::vector<Picture>& row) {
  constexpr std::size_t max_columns = 4, pixels_across = 2048;
  if (row.empty()) return;
  const std::size_t lines = (row.size() + max_columns - 1) / max_columns, columns = (row.size() + lines - 1) / lines;
  const auto longest_side = static_cast<int>(pixels_across / std::max<std::size_t>(columns, 2));
  std::vector<Image> images(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) images[i] = reduced(row[i].image, longest_side);
  // Widths that follow the images' proportions give them one height.
  std::string widths;
  for (std::size_t i = 0; i < columns; ++i) {
    const double aspect = static_cast<double>(images[i].width) / std::max(images[i].height, 1);
    widths += fmt::format(" minmax(0,{:.3f}fr)", 2 * std::clamp(aspect, 0.5, 2.0));
  }
  body_ += fmt::format("<div class=\"pictures {}\" style=\"grid-template-columns:{}\">\n",
                       needs_light_backdrop(images) ? "on-light" : "on-dark", widths);
  for (std::size_t i = 0; i < row.size(); ++i) {
    body_ += fmt::format("<figure>{}<figcaption>{}</figcaption></figure>\n", image_element(images[i], row[i].caption),
                         escape(row[i].caption));
  }
  body_ += "</div>\n";
}

void Page::table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows) {
  // Long cells break anywhere to fit the page; that must not squeeze the short ones beside them.
  constexpr std::size_t longest_unbroken = 20;
  std::vector<bool> numbers;
  const auto add_row = [&](std::string_view tag, const std::vector<std::string>& cells) {
    while (numbers.size() < cells.size()) numbers.push_back(is_number_column(rows, numbers.size()));
    body_ += "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string_view kind = cells[i].size() > longest_unbroken ? "long" : numbers[i] ? "number" : "short";
      body_ += fmt::format(R"(<{0} class="{1}">{2}</{0}>)", tag, kind, escape(cells[i]));
    }
    body_ += "</tr>\n";
  };
  body_ += "<table>\n<thead>";
  if (!header.empty()) add_row("th", header);
  body_ += "</thead>\n<tbody>\n";
  for (const auto& row : rows) add_row("td", row);
  body_ += "</tbody>\n</table>\n";
}

void Page::plot(std::string file_name, std::string svg) {
  body_ += fmt::format("<figure>\n{}<figcaption><a href=\"{}\">{}</a></figcaption></figure>\n", svg, address(file_name),
                       escape(file_name));
  plots_.push_back({std::move(file_name), std::move(svg)});
}

std::string Page::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8"/>
<meta name="viewport" content="width=device-width, initial-scale=1"/>
<title>{0}</title>
<style>{2}</style>
</head>
<body>
<header><h1>{0}</h1><p>{1}</p></header>
{3}</body>
</html>
)",
                     escape(title_), escape(subtitle_), style, body_);
}

}  // namespace diffdvr
