// What a DICOM file says of one frame, under the keywords of io/modules/dicom/attribute_table.hpp.
#pragma once

#include <memory>
#include <utility>

#include "io/modules/records.hpp"

namespace diffdvr {

/// The frame's own attributes, and behind them the file's. It is read like a `Record`.
class DicomAttributes {
 public:
  DicomAttributes(std::shared_ptr<const Record> file, Record frame)
      : file_(std::move(file)), frame_(std::move(frame)) {}

  bool has(const std::string& name) const { return holder(name).has(name); }
  std::string text(const std::string& name) const { return holder(name).text(name); }
  std::vector<std::string> texts(const std::string& name) const { return holder(name).texts(name); }
  std::vector<double> numbers(const std::string& name) const { return holder(name).numbers(name); }
  double number(const std::string& name, double fallback = 0) const { return holder(name).number(name, fallback); }

  /// Whether one of the attribute's values, as of ImageType, is this one.
  bool lists(const std::string& name, std::string_view value) const;

  /// Hides what the file says of it.
  void add(const std::string& name, const std::string& text) { frame_.add(name, text); }

 private:
  const Record& holder(const std::string& name) const { return frame_.has(name) ? frame_ : *file_; }

  std::shared_ptr<const Record> file_;
  Record frame_;
};

/// Parted by spaces or backslashes. None unless all are numbers.
std::vector<double> numbers_in(const std::string& text);

}  // namespace diffdvr
