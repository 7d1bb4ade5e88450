// NrrdIO and MetaIO read a number as far as they can and pass over the rest, so that "1,5" becomes 1.
// Their headers' numbers are therefore checked first.
#pragma once

#include <sstream>
#include <string>

#include "answer.hpp"
#include "core/number.hpp"

namespace diffdvr {

/// Refuses unless each of the first `most` words is a number, or `is_known` to the library all the same.
template <class Test>
void require_numbers(const std::string& key, const std::string& text, std::size_t most, Test is_known) {
  std::istringstream words(text);
  for (std::string word; most > 0 && words >> word && !word.starts_with('#'); --most) {
    if (to_number<double>(word) || is_known(word)) continue;
    std::string sentence = key;
    sentence.append(": found \"").append(word.substr(0, 40));
    throw Refusal{sentence + "\"; expected numbers, with spaces between them and a point before decimals"};
  }
}

}  // namespace diffdvr
