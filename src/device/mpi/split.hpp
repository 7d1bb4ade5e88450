// How the planes of a grid are divided among ranks.
#pragma once

#include "core/planes.hpp"
#include "device/mpi/communicator.hpp"

namespace diffdvr {

/// With fewer, a border would reach beyond the next part.
inline constexpr int min_part_cells = 3;

/// One of `parts` like runs of `cells`, each of which goes by the plane below it.
Planes part_of_cells(const Planes& cells, std::int64_t part, std::int64_t parts);
/// The planes that samples in these cells read, with the gradients at their corners. The grid has `depth` planes.
Planes planes_about(const Planes& cells, std::int64_t depth);

/// Each rank owns a run of planes, and also holds a few of its neighbours'. A lone process owns all.
class Split {
 public:
  /// Throws if there are too few planes for so many ranks.
  explicit Split(std::int64_t depth, const Communicator& ranks = {});

  const Communicator& ranks() const { return ranks_; }
  bool is_shared() const { return ranks_.size() > 1; }
  std::int64_t depth() const { return depth_; }

  Planes cells(int rank) const { return part_of_cells({0, depth_ - 1}, rank, ranks_.size()); }
  Planes own(int rank) const;
  Planes held(int rank) const { return planes_about(cells(rank), depth_); }
  Planes cells() const { return cells(ranks_.rank()); }
  Planes own() const { return own(ranks_.rank()); }
  Planes held() const { return held(ranks_.rank()); }

  /// Takes the planes that each rank wants from their owners' `held` ones to its `result`, but for those that it owns.
  Messages transfer(const std::function<Planes(int rank)>& wanted, const void* held, void* result,
                    std::int64_t plane_bytes) const;
  /// Renews the `held` planes that others own.
  Messages borders(void* held, std::int64_t plane_bytes) const;

  using PlaneReader = std::function<void(std::int64_t plane, std::span<std::byte> bytes)>;
  /// The first rank runs `use`, which may read any plane, from one thread at a time. The others serve it until then.
  void gather(std::int64_t plane_bytes, const PlaneReader& read_own,
              const std::function<void(const PlaneReader&)>& use) const;

 private:
  std::int64_t depth_;
  Communicator ranks_;
};

}  // namespace diffdvr
