// Just enough of an XML parser for what the report writes.
#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace diffdvr::test {

struct Element {
  std::string name, text;
  std::map<std::string, std::string> attributes;

  double number(const std::string& attribute) const { return std::stod(attributes.at(attribute)); }
};

inline void require(bool holds, std::string_view near) {
  if (!holds) throw std::runtime_error("not well-formed near " + std::string(near.substr(0, 80)));
}

/// From what stands between the angle brackets.
inline Element read_tag(std::string_view tag) {
  Element element{std::string(tag.substr(0, tag.find(' ')))};
  tag.remove_prefix(element.name.size());
  while (tag.find_first_not_of(' ') != std::string_view::npos) {
    const std::size_t equals = tag.find("=\""), end = tag.find('"', equals + 2);
    require(tag.starts_with(' ') && equals != std::string_view::npos && end != std::string_view::npos, tag);
    require(element.attributes.emplace(tag.substr(1, equals - 1), tag.substr(equals + 2, end - equals - 2)).second,
            tag);
    tag.remove_prefix(end + 1);
  }
  return element;
}

/// All elements, in order. Throws unless the tags nest and their attributes are quoted and distinct.
inline std::vector<Element> parse_xml(std::string_view text) {
  std::vector<Element> elements;
  std::vector<std::string> open;
  for (std::size_t at = text.find('<'); at != std::string_view::npos; at = text.find('<', at + 1)) {
    const std::size_t end = text.find('>', at), next = text.find('<', at + 1);
    require(end < next, text.substr(at));
    const std::string_view tag = text.substr(at + 1, end - at - 1);
    if (tag.starts_with('/')) {
      require(!open.empty() && open.back() == tag.substr(1), tag);
      open.pop_back();
    } else if (tag.ends_with('/')) {
      elements.push_back(read_tag(tag.substr(0, tag.size() - 1)));
    } else if (tag != "!DOCTYPE html" && !tag.starts_with("?xml ")) {
      elements.push_back(read_tag(tag));
      elements.back().text = text.substr(end + 1, next - end - 1);
      open.push_back(elements.back().name);
    }
  }
  require(open.empty(), "the end");
  return elements;
}

/// The elements that have this name or class.
inline std::vector<Element> find_all(std::string_view text, const std::string& kind) {
  std::vector<Element> elements = parse_xml(text);
  std::erase_if(elements, [&](Element element) { return element.name != kind && element.attributes["class"] != kind; });
  return elements;
}

inline std::vector<std::string> texts_of(std::string_view text, const std::string& kind) {
  const std::vector<Element> elements = find_all(text, kind);
  std::vector<std::string> texts(elements.size());
  std::ranges::transform(elements, texts.begin(), &Element::text);
  return texts;
}

}  // namespace diffdvr::test
