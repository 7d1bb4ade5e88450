// The page that a command reports its results on.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/image.hpp"

namespace diffdvr {

/// A headline number.
struct Figure {
  std::string label, value;
};

struct Picture {
  std::string caption;
  Image image;
};

struct PlotFile {
  std::string file_name, svg;
};

/// One HTML page that needs no network and no script. Parts appear in the order of the calls.
/// All text is plain text: the page escapes it.
class Page {
 public:
  Page(std::string title, std::string subtitle);

  void heading(std::string_view text);
  void paragraph(std::string_view text);
  void figures(const std::vector<Figure>& row);
  /// Side by side, on one backdrop. The page keeps a reduced copy of a large image, and no copy of the floats.
  void pictures(const std::vector<Picture>& row);
  /// Columns of numbers are set flush right. The header may be empty.
  void table(const std::vector<std::string>& header, const std::vector<std::vector<std::string>>& rows);
  /// Shows the SVG, and names `file_name`, under which the caller saves it beside the page.
  void plot(std::string file_name, std::string svg);

  std::string html() const;
  const std::vector<PlotFile>& plots() const { return plots_; }

 private:
  std::string title_, subtitle_, body_;
  std::vector<PlotFile> plots_;
};

}  // namespace diffdvr
