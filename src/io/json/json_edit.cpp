#include "io/json/json_edit.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "core/utf8.hpp"

namespace diffdvr {
namespace {

constexpr std::string_view blanks = " \t\r\n", line_ends = "\r\n";
constexpr std::size_t max_columns = 120;

bool is_among(std::string_view signs, char sign) { return signs.find(sign) != std::string_view::npos; }
bool has_line_end(std::string_view text) { return text.find_first_of(line_ends) != std::string_view::npos; }
bool is_blank(std::string_view text) { return text.find_first_not_of(blanks) == std::string_view::npos; }

/// An element of a list or a member of an object, with the blanks and comments about it.
struct Item {
  std::string_view lead;
  std::string_view key;  ///< all the way to the value
  std::string_view value;
  std::string_view gap;   ///< before the comma
  std::string_view tail;  ///< the rest of its line
};

struct Container {
  std::string_view opening;  ///< the rest of the first bracket's line
  std::vector<Item> items;
  std::string_view closing;  ///< before the last bracket
};

/// Takes valid JSON apart, from the front.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  /// Blanks and comments.
  std::string_view space() {
    std::size_t end = 0;
    while (is_space_at(end)) end = token_end(rest_, end);
    return take(end);
  }

  std::string_view value() {
    if (!is_among("\"[{", rest_[0])) return take(std::min(rest_.find_first_of(",]}/ \t\r\n"), rest_.size()));
    std::size_t end = 0;
    int depth = 0;
    do {
      depth += is_among("[{", rest_[end]) ? 1 : is_among("]}", rest_[end]) ? -1 : 0;
      end = token_end(rest_, end);
    } while (depth > 0);
    return take(end);
  }

  Container container() {
    const bool has_keys = take(1) == "{";
    Container found{.opening = rest_of_line()};
    for (found.closing = space(); !is_among("]}", rest_[0]); found.closing = space()) {
      Item& item = found.items.emplace_back(Item{.lead = found.closing});
      if (has_keys) item.key = key();
      item.value = value();
      if (Scanner ahead = *this; ahead.space(), ahead.rest_[0] == ',') {
        item.gap = space();
        take(1);
      }
      item.tail = rest_of_line();
    }
    return found;
  }

  /// All that are left.
  std::vector<std::string> comments() {
    std::vector<std::string> found;
    while (!rest_.empty()) {
      const std::string_view token = take(token_end(rest_, 0));
      if (token.starts_with('/')) found.emplace_back(token.substr(0, token.find_last_not_of(blanks) + 1));
    }
    return found;
  }

  std::string_view rest() const { return rest_; }

 private:
  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  bool is_space_at(std::size_t at) const {
    return at < rest_.size() && (rest_[at] == '/' || is_among(blanks, rest_[at]));
  }

  std::string_view key() {
    const std::string_view start = rest_;
    value();
    space();
    take(1);
    space();
    return start.substr(0, start.size() - rest_.size());
  }

  /// Nothing, unless only blanks and comments are left on it.
  std::string_view rest_of_line() {
    for (std::size_t end = 0; is_space_at(end); end = token_end(rest_, end)) {
      if (is_among(line_ends, rest_[end]) || rest_.substr(end).starts_with("//"))
        return take(rest_.find_first_of(line_ends, end));
    }
    return {};
  }

  std::string_view rest_;
};

/// An item of the result. It takes the place of one of the text's, or is new.
struct Entry {
  std::optional<std::size_t> place;
  const Json *old, *wanted;
  std::string key;  ///< of a new member
};

std::vector<Entry> members(const Json& old, const Json& wanted) {
  std::vector<Entry> entries;
  std::size_t place = 0;
  for (auto member = old.begin(); member != old.end(); ++member, ++place) {
    if (wanted.contains(member.key())) entries.push_back({place, &*member, &wanted[member.key()]});
  }
  for (auto member = wanted.begin(); member != wanted.end(); ++member) {
    if (!old.contains(member.key())) entries.push_back({.wanted = &*member, .key = Json(member.key()).dump() + ": "});
  }
  return entries;
}

/// Those that both lists end with stay together, so that the comments do where one is added or removed.
std::vector<Entry> elements(const Json& old, const Json& wanted) {
  const std::size_t shared = std::min(old.size(), wanted.size());
  std::size_t front = 0, back = 0;
  while (front < shared && is_same_value(old[front], wanted[front])) ++front;
  while (front + back < shared && is_same_value(old[old.size() - 1 - back], wanted[wanted.size() - 1 - back])) ++back;
  std::vector<Entry> entries;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    Entry& entry = entries.emplace_back(Entry{.wanted = &wanted[i]});
    if (i < shared - back) entry.place = i;
    if (i >= wanted.size() - back) entry.place = i + old.size() - wanted.size();
    if (entry.place) entry.old = &old[*entry.place];
  }
  return entries;
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view line_end) : line_end_(line_end) {}

  void edit(std::string_view text, const Json& old, const Json& wanted) {
    if (is_same_value(old, wanted)) return append(text);
    const bool holds_something = old.is_structured() && !is_blank(text.substr(1, text.size() - 2));
    if (!holds_something || old.type() != wanted.type()) {
      lose(text);
      return write(wanted);
    }
    const Container container = Scanner(text).container();
    const std::vector<Entry> entries = old.is_object() ? members(old, wanted) : elements(old, wanted);
    append(text.substr(0, 1));
    write_entries(container, entries);
    append(container.closing);
    append(text.substr(text.size() - 1));
    lose_the_rest(container, entries);
  }

  /// Starts a new line first, if the last one ends in a comment that would swallow it.
  void append(std::string_view text) {
    if (text.empty()) return;
    if (std::exchange(is_in_comment_, false) && !is_among(line_ends, text[0])) result_.text += line_end_ + indent();
    result_.text += text;
  }

  EditedText result() && { return std::move(result_); }

 private:
  std::string_view last_line() const {
    return std::string_view(result_.text).substr(result_.text.find_last_of(line_ends) + 1);
  }

  std::string indent() const { return std::string(last_line().substr(0, last_line().find_first_not_of(" \t"))); }

  void end_line_with(std::string_view tail) {
    append(tail);
    if (tail.find("//") != std::string_view::npos) is_in_comment_ = true;
  }

  /// What goes before a new item: a line of its own, if the others have.
  std::string separator(const Container& container) const {
    if (container.items.empty()) return line_end_ + indent() + "  ";
    const std::string_view lead = container.items.back().lead;
    if (!has_line_end(lead)) return " ";
    const std::string_view line = lead.substr(lead.find_last_of(line_ends) + 1);
    return line_end_ + std::string(line.substr(0, line.find_first_not_of(" \t")));
  }

  void write_entries(const Container& container, const std::vector<Entry>& entries) {
    const std::string between = separator(container);
    const bool starts_plainly = !container.items.empty() && is_blank(container.items.front().lead);
    end_line_with(container.opening);
    for (const Entry& entry : entries) {
      const bool is_first = &entry == &entries.front();
      Item item = entry.place ? container.items[*entry.place] : Item{.lead = between, .key = entry.key};
      if (is_first != (entry.place == 0) && is_blank(item.lead))
        item.lead = is_first && starts_plainly ? container.items.front().lead : between;
      append(item.lead);
      append(item.key);
      entry.place ? edit(item.value, *entry.old, *entry.wanted) : write(*entry.wanted);
      append(item.gap);
      if (&entry != &entries.back()) append(",");
      end_line_with(item.tail);
    }
  }

  /// On one line if it is short or fits, and else with a line for each item.
  void write(const Json& value) {
    const std::string line = one_line(value);
    const bool fits = line.size() < max_columns / 2 || last_line().size() + line.size() < max_columns;
    if (!value.is_structured() || fits) return append(line);
    append(value.is_object() ? "{" : "[");
    const std::string outer = line_end_ + indent();
    for (auto item = value.begin(); item != value.end(); ++item) {
      append((item == value.begin() ? "" : ",") + outer + "  ");
      if (value.is_object()) append(Json(item.key()).dump() + ": ");
      write(*item);
    }
    append(outer + (value.is_object() ? "}" : "]"));
  }

  void lose(std::string_view text) {
    std::ranges::move(Scanner(text).comments(), std::back_inserter(result_.lost_comments));
  }

  void lose_the_rest(const Container& container, const std::vector<Entry>& entries) {
    std::vector<Item> items = container.items;
    for (const Entry& entry : entries) {
      if (entry.place) items[*entry.place] = {};
    }
    for (const Item& item : items) {
      for (const std::string_view part : {item.lead, item.key, item.value, item.gap, item.tail}) lose(part);
    }
  }

  std::string line_end_;
  EditedText result_;
  bool is_in_comment_ = false;
};

}  // namespace

EditedText edit_json_text(std::string_view text, const Json& wanted) {
  const Json old = parse_json(text, "the text");
  Rewriter rewriter(text.find("\r\n") == std::string_view::npos ? "\n" : "\r\n");
  const std::size_t start = text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  Scanner scanner(text.substr(start));
  rewriter.append(text.substr(0, start));
  rewriter.append(scanner.space());
  rewriter.edit(scanner.value(), old, wanted);
  rewriter.append(scanner.rest());
  return std::move(rewriter).result();
}

bool is_same_value(const Json& a, const Json& b) {
  if (!a.is_structured() || a.type() != b.type()) return a == b;
  if (a.is_array()) return std::ranges::equal(a, b, is_same_value);
  for (auto member = a.begin(); member != a.end(); ++member) {
    if (!b.contains(member.key()) || !is_same_value(*member, b[member.key()])) return false;
  }
  return a.size() == b.size();
}

}  // namespace diffdvr
