#include "attributes.hpp"

#include <algorithm>
#include <map>

#include "attribute_table.hpp"
#include "csa.hpp"

namespace diffdvr {
namespace {

constexpr std::uint32_t shared_groups = 0x52009229, frame_groups = 0x52009230, detectors = 0x00540022;
constexpr std::uint32_t segments = 0x00620002, real_world_maps = 0x00409096, unit_codes = 0x004008ea;

using Texts = std::vector<std::string>;
using Values = std::map<std::string, Texts>;

/// Trimmed, and with ? for all but printable ASCII, as a file may be in any character set.
std::string printable(std::string_view bytes) {
  std::string text(bytes);
  text.erase(text.find_last_not_of(std::string(" \0", 2)) + 1);
  text.erase(0, text.find_first_not_of(' '));
  std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '?');
  return text;
}

template <class T>
std::string numbers_in(std::string_view bytes) {
  std::string text;
  for (; bytes.size() >= sizeof(T); bytes.remove_prefix(sizeof(T))) {
    T number = 0;
    bytes.copy(reinterpret_cast<char*>(&number), sizeof number);
    std::array<char, 32> word{};
    if (!text.empty()) text += '\\';
    text.append(word.data(), std::to_chars(word.data(), word.data() + word.size(), static_cast<double>(number)).ptr);
  }
  return text;
}

Texts split(std::string_view text) {
  Texts parts(text.empty() ? 0 : 1);
  for (const char letter : text) {
    if (letter == '\\') {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

/// A private attribute lies in the block that its creator has reserved.
std::uint32_t tag_in(const gdcm::DataSet& set, const Attribute& attribute) {
  if (attribute.creator == nullptr) return attribute.tag;
  const std::uint32_t group = attribute.tag & 0xffff0000;
  const auto& elements = set.GetDES();
  for (auto each = elements.lower_bound(gdcm::DataElement(gdcm::Tag(group | 0x10)));
       each != elements.end() && each->GetTag().GetElementTag() <= (group | 0xff); ++each) {
    if (printable(bytes_of(*each)) == attribute.creator) return attribute.tag | each->GetTag().GetElement() << 8;
  }
  return 0xffffffff;
}

class Describer {
 public:
  explicit Describer(const gdcm::DataSet& set)
      : representation_(numbers_in<std::uint16_t>(bytes_of(set, 0x00280103))) {}

  /// Empty if the attribute is absent.
  std::string text(const gdcm::DataSet& set, const Attribute& attribute) {
    const gdcm::Tag tag(tag_in(set, attribute));
    if (!set.FindDataElement(tag) || set.GetDataElement(tag).IsEmpty()) return {};
    const gdcm::DataElement& element = set.GetDataElement(tag);
    const std::string_view bytes = bytes_of(element);
    switch (attribute.form) {
      case Form::text: return printable(bytes);
      case Form::decimal: return with_decimal_points(printable(bytes), attribute.keyword);
      case Form::u16: return numbers_in<std::uint16_t>(bytes);
      case Form::u32: return numbers_in<std::uint32_t>(bytes);
      case Form::f32: return numbers_in<float>(bytes);
      case Form::f64: return numbers_in<double>(bytes);
      case Form::pixel: break;
      case Form::presence: return "yes";
    }
    const bool is_signed = representation_.empty() ? element.GetVR() == gdcm::VR::SS : representation_ == "1";
    return is_signed ? numbers_in<std::int16_t>(bytes) : numbers_in<std::uint16_t>(bytes);
  }

  void collect(const gdcm::DataSet& set, Values& values, int depth = 3) {
    for (const Attribute& attribute : attributes) {
      if (std::string found = text(set, attribute); !found.empty()) values[attribute.keyword] = {std::move(found)};
    }
    collect_real_world_maps(set, values);
    for (const std::uint32_t sequence : sequences) {
      const std::vector<gdcm::DataSet> found = depth > 0 ? items(set, sequence) : std::vector<gdcm::DataSet>();
      if (!found.empty()) collect(found.front(), values, depth - 1);
    }
  }

  const std::string& keyword_with_comma() const { return keyword_with_comma_; }

 private:
  /// A value with one comma and no point was written under a locale with decimal commas.
  std::string with_decimal_points(const std::string& text, const char* keyword) {
    const auto is_unclear = [](const std::string& value) { return std::ranges::count(value, ',') > 1; };
    if (text.find(',') == std::string::npos || text.find('.') != std::string::npos ||
        std::ranges::any_of(split(text), is_unclear))
      return text;
    keyword_with_comma_ = keyword;
    std::string mended = text;
    std::ranges::replace(mended, ',', '.');
    return mended;
  }

  void collect_real_world_maps(const gdcm::DataSet& set, Values& values) {
    Texts maps, units;
    for (const gdcm::DataSet& map : items(set, real_world_maps)) {
      const auto real = [&](std::uint32_t tag, const std::string& fallback) {
        const std::string found = text(map, {"", tag, Form::f64});
        return found.empty() ? fallback : found;
      };
      const auto stored = [&](std::uint32_t tag, const std::string& fallback) {
        const std::string found = text(map, {"", tag, Form::pixel});
        return found.empty() ? fallback : found;
      };
      maps.push_back(real(0x00409214, stored(0x00409216, "-inf")) + ' ' + real(0x00409213, stored(0x00409211, "inf")) +
                     ' ' + real(0x00409225, "nan") + ' ' + real(0x00409224, "0") + ' ' + real(0x00409212, ""));
      const std::vector<gdcm::DataSet> codes = items(map, unit_codes);
      units.push_back(codes.empty() ? "" : text(codes.front(), {"CodeValue", 0x00080100}));
    }
    if (maps.empty()) return;
    values["RealWorldValueMap"] = std::move(maps);
    values["RealWorldValueUnit"] = std::move(units);
  }

  std::string representation_;  ///< PixelRepresentation, which a file of floats lacks
  std::string keyword_with_comma_;
};

void collect_mosaic(const gdcm::DataSet& set, Values& values) {
  if (!values.contains("ImageType") || values["ImageType"][0].find("MOSAIC") == std::string::npos) return;
  const std::string_view csa = bytes_of(set, tag_in(set, {"", 0x00290010, Form::text, "SIEMENS CSA HEADER"}));
  if (csa.empty()) return;
  std::map<std::string, std::string> entries = read_csa(csa);
  for (const char* keyword : {"NumberOfImagesInMosaic", "SliceNormalVector"}) {
    if (!entries[keyword].empty()) values[keyword] = {printable(entries[keyword])};
  }
}

Values file_values(const gdcm::DataSet& set, Describer& describer) {
  Values values;
  std::vector<gdcm::DataSet> heads = items(set, detectors);
  std::ranges::reverse(heads);  // so that the first detector counts
  for (const gdcm::DataSet& head : heads) describer.collect(head, values);
  describer.collect(set, values);
  for (const gdcm::DataSet& groups : items(set, shared_groups)) describer.collect(groups, values);
  collect_mosaic(set, values);
  for (const gdcm::DataSet& segment : items(set, segments)) {
    values["SegmentNumber"].push_back(describer.text(segment, {"", 0x00620004, Form::u16}));
    values["SegmentLabel"].push_back(describer.text(segment, {"", 0x00620005}));
  }
  return values;
}

/// Refuses a list that has no entry for some frames, as those would get the wrong place or time.
void require_entries(const char* keyword, std::size_t entries, std::size_t frames) {
  if (entries == 0 || entries >= frames) return;
  throw Refusal{"damaged: it has " + std::to_string(frames) + " frames, but its " + keyword + " describes " +
                std::to_string(entries)};
}

std::vector<Values> frame_values(const gdcm::DataSet& set, std::size_t frames, Describer& describer) {
  std::vector<Values> values(frames);
  const std::vector<gdcm::DataSet> groups = items(set, frame_groups);
  require_entries("PerFrameFunctionalGroupsSequence", groups.size(), frames);
  for (std::size_t i = 0; i < frames; ++i) {
    values[i]["Frame"] = {std::to_string(i)};
    if (!groups.empty()) describer.collect(groups[i], values[i]);
  }
  for (const Attribute& vector : frame_vectors) {
    const Texts entries = split(describer.text(set, vector));
    if (entries.size() > 1) require_entries(vector.keyword, entries.size(), frames);
    if (entries.size() < frames) continue;
    for (std::size_t i = 0; i < frames; ++i) values[i][vector.keyword] = {entries[i], entries[0]};
  }
  return values;
}

void add_record(const Values& values, Answer& answer) {
  for (const auto& [keyword, texts] : values) {
    for (const std::string& text : texts) answer.add(keyword.c_str(), text);
  }
  answer.next_record();
}

}  // namespace

void describe_attributes(const gdcm::DataSet& set, const Pixels& pixels, Answer& answer) {
  Describer describer(set);
  Values file = file_values(set, describer);
  const std::vector<Values> frames = frame_values(set, pixels.frames(), describer);
  if (!describer.keyword_with_comma().empty())
    file["warning"].push_back("commas in its " + describer.keyword_with_comma() + " are read as decimal points");
  if (pixels.has_spare_frames())
    file["warning"].emplace_back("it has more pixels than Rows x Columns x NumberOfFrames; the rest are left out");
  add_record(file, answer);
  for (const Values& frame : frames) add_record(frame, answer);
}

}  // namespace diffdvr
