// A base for classes whose objects others point to, and which therefore are neither copied nor moved.
#pragma once

namespace diffdvr {

class Pinned {
 public:
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;

 protected:
  Pinned() = default;
  ~Pinned() = default;
};

}  // namespace diffdvr
