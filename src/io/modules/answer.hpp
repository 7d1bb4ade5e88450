// A module's side of answer.h.
#pragma once

#include <array>
#include <charconv>
#include <exception>
#include <new>
#include <string>

#include "answer.h"

namespace diffdvr {

/// The only exception whose words reach the user: those of libraries name their own source files.
struct Refusal {
  std::string sentence;
};

class Answer {
 public:
  explicit Answer(const DiffdvrAnswer* target) : target_(target) {}

  void add(const char* name, const std::string& text) const {
    target_->add(target_->owner, record_, name, text.c_str());
  }
  template <class... Numbers>
  void add_numbers(const char* name, Numbers... numbers) const {
    add(name, (word(static_cast<double>(numbers)) + ...));
  }
  void next_record() { ++record_; }

 private:
  static std::string word(double number) {
    std::array<char, 32> text{};
    return std::string(text.data(), std::to_chars(text.data(), text.data() + text.size(), number).ptr) + ' ';
  }

  const DiffdvrAnswer* target_;
  int record_ = 0;
};

/// Runs `action(Answer&)`, and lets no exception out.
template <class Action>
void answer_with(const DiffdvrAnswer* target, Action action) noexcept {
  try {
    Answer answer(target);
    action(answer);
  } catch (const Refusal& refusal) {
    target->add(target->owner, 0, "error", refusal.sentence.c_str());
  } catch (const std::bad_alloc&) {
    target->add(target->owner, 0, "machine_error", "out of memory");
  } catch (...) {
    target->add(target->owner, 0, "error", "damaged: its content breaks the format's rules");
  }
}

}  // namespace diffdvr
