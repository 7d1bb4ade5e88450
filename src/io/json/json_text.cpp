#include "io/json/json_text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>
#include <vector>

#include "core/error.hpp"
#include "core/utf8.hpp"
#include "io/stream/file.hpp"

namespace diffdvr {
namespace {

constexpr std::size_t max_levels = 64;
/// An ordered object finds a key by looking at each, so a huge one would take hours.
constexpr std::size_t max_keys = 1024;

struct Cause {
  std::string_view sign, words;
};

constexpr std::string_view curly_quote = R"(a typographic quotation mark; write a plain ")";
constexpr std::string_view dash = "a typographic dash; write a plain -";
constexpr std::string_view not_finite = "numbers must be finite";

/// By what stands where reading stopped.
constexpr std::array causes_in_text{
    Cause{"\u201c", curly_quote},
    Cause{"\u201d", curly_quote},
    Cause{"\u201e", curly_quote},
    Cause{"\u2018", curly_quote},
    Cause{"\u2019", curly_quote},
    Cause{"\u2212", dash},
    Cause{"\u2013", dash},
    Cause{"\u00a0", "a no-break space; write a plain space"},
    Cause{"'", R"(a single quote; write text between " and ")"},
    Cause{"#", "a comment starts with //, not #"},
    Cause{"True", "write true in lower case"},
    Cause{"False", "write false in lower case"},
    Cause{"NaN", not_finite},
    Cause{"Infinity", not_finite},
    Cause{"<<<<<<<", "a merge conflict is left in the file"},
    Cause{".", "a number needs a digit before its point"},
};

/// By the parser's own message.
constexpr std::array causes_in_message{
    Cause{"after backslash", R"(a lone \ in text; in a path write / or \\)"},
    Cause{"must be followed by 4 hex digits", R"(a lone \ in text; in a path write / or \\)"},
    Cause{"ill-formed UTF-8", "the text is not UTF-8; save the file as UTF-8"},
    Cause{"control character", R"(the text runs into a line break or a tab; close it with a plain ")"},
    Cause{"number overflow", "the number is too large"},
    Cause{"invalid number", "the number lacks a digit"},
    Cause{"invalid comment", "a comment starts with // or /*"},
    Cause{"unexpected '}'; expected string literal", "a comma before '}'; remove it"},
    Cause{"unexpected ']'; expected '['", "expected a value before ']'; remove a trailing comma"},
    Cause{"; expected '}'", "expected ',' or '}'"},
    Cause{"; expected ']'", "expected ',' or ']'"},
    Cause{"; expected ':'", "expected ':'"},
    Cause{"; expected string literal", "expected a key in double quotes"},
    Cause{"; expected end of input", "expected nothing after the last bracket"},
};

/// Reads through the text for what the parser would let pass, or would report in its own terms.
class Checker final : public Json::json_sax_t {
 public:
  Checker(std::string_view text, std::string_view name, JsonRules rules)
      : text_(text), name_(name), rules_(rules), stream_(std::string(text)) {}

  void run() { Json::sax_parse(stream_, this, Json::input_format_t::json, true, true); }

  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    if (!levels_.back().insert(name).second && rules_ == JsonRules::strict) {
      fail(here() - name.size() - 2, fmt::format("duplicate key {}; keep one", shown(name)));
    }
    if (levels_.back().size() > max_keys) fail(here(), fmt::format("over the limit of {} keys an object", max_keys));
    return true;
  }

  bool parse_error(std::size_t position, const std::string& token, const Json::exception& error) override {
    const std::string_view message = error.what();
    const auto says = [&](std::string_view words) { return message.find(words) != std::string_view::npos; };
    const bool whole_token = says("unexpected string literal") || says("unexpected number literal");
    const std::size_t offset = position - (whole_token ? token.size() : 1);
    if (offset >= text_.size()) fail(text_.size(), "truncated: it ends before its last bracket or quote is closed");
    for (const Cause& cause : causes_in_text) {
      if (!says("invalid string") && text_.substr(offset).starts_with(cause.sign)) fail(offset, cause.words);
    }
    for (const Cause& cause : causes_in_message) {
      if (says(cause.sign)) fail(offset, cause.words);
    }
    fail(offset, "expected a value: a number, text in double quotes, true, false, [...] or {...}");
  }

 private:
  bool enter() {
    levels_.emplace_back();
    if (levels_.size() > max_levels) fail(here() - 1, fmt::format("nested past the limit of {} levels", max_levels));
    return true;
  }

  bool leave() {
    levels_.pop_back();
    return true;
  }

  std::size_t here() { return static_cast<std::size_t>(stream_.tellg()); }

  [[noreturn]] void fail(std::size_t offset, std::string_view cause) const {
    const std::string_view before = text_.substr(0, offset);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    throw InputError("{}:{}:{}: {}", name_, std::ranges::count(before, '\n') + 1, count_characters(line) + 1, cause);
  }

  std::string_view text_, name_;
  JsonRules rules_;
  std::istringstream stream_;
  std::vector<std::set<std::string>> levels_;  ///< the keys met so far in each open bracket
};

void require_utf8_text(std::string_view text, std::string_view name) {
  const bool zero_bytes = text.find('\0') != std::string_view::npos;
  const bool brace_first = text.starts_with(std::string_view("{\0", 2)) || text.starts_with(std::string_view("\0{", 2));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff") || brace_first) {
    throw InputError("{}: the text is UTF-16; save the file as UTF-8", name);
  }
  if (zero_bytes) throw InputError("{}: it holds binary data, not JSON text", name);
}

/// With a space for each comma before a closing bracket, so that all else keeps its line and column.
std::string without_trailing_commas(std::string_view text) {
  std::string result(text);
  std::size_t previous = 0;
  for (std::size_t i = 0; i < text.size(); i = token_end(text, i)) {
    if (std::string_view(" \t\r\n/").find(text[i]) != std::string_view::npos) continue;
    if ((text[i] == ']' || text[i] == '}') && text[previous] == ',') result[previous] = ' ';
    previous = i;
  }
  return result;
}

}  // namespace

void require_settings_size(const std::filesystem::path& path, std::uintmax_t bytes, std::string_view kind) {
  constexpr std::uintmax_t max_mebibytes = 16;
  if (bytes > max_mebibytes << 20U)
    throw InputError("{}: it has {} bytes, over the limit of {} MiB for {}", path.string(), bytes, max_mebibytes, kind);
}

std::string read_settings_text(const std::filesystem::path& path, std::string_view kind) {
  require_file(path);
  require_settings_size(path, std::filesystem::file_size(path), kind);
  return read_file(path);
}

Json parse_json(std::string_view text, std::string_view name, JsonRules rules) {
  require_utf8_text(text, name);
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::string plain = rules == JsonRules::lenient ? without_trailing_commas(text) : std::string(text);
  Checker(plain, name, rules).run();
  return Json::parse(plain, nullptr, true, true);
}

std::size_t token_end(std::string_view text, std::size_t start) {
  if (text.substr(start).starts_with("//")) return std::min(text.find_first_of("\r\n", start), text.size());
  if (text.substr(start).starts_with("/*")) return std::min(text.find("*/", start + 2), text.size() - 2) + 2;
  if (text[start] != '"') return start + 1;
  std::size_t end = start + 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

std::string one_line(const Json& json) {
  if (json.is_number_float()) return fmt::format("{}", json.get<double>());
  if (!json.is_structured()) return json.dump();
  std::vector<std::string> parts;
  for (const auto& item : json.items())
    parts.push_back((json.is_object() ? Json(item.key()).dump() + ": " : "") + one_line(item.value()));
  return fmt::format("{}{}{}", json.is_object() ? '{' : '[', fmt::join(parts, ", "), json.is_object() ? '}' : ']');
}

std::string shown(const Json& json) {
  constexpr std::size_t longest = 60;
  std::string typed = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (typed.size() <= longest) return typed;
  if (json.is_array()) return fmt::format("a list of {} items", json.size());
  if (json.is_object()) return "an object";
  return std::string(whole_characters(typed, longest)) + "...";
}

}  // namespace diffdvr
