#include "device/mpi/split.hpp"

#include "core/array.hpp"
#include "core/error.hpp"

namespace diffdvr {

Planes part_of_cells(const Planes& cells, std::int64_t part, std::int64_t parts) {
  return {cells.first + part * cells.count() / parts, cells.first + (part + 1) * cells.count() / parts};
}

Planes planes_about(const Planes& cells, std::int64_t depth) {
  return Planes{cells.first - 1, cells.end + 2}.within({0, depth});
}

Split::Split(std::int64_t depth, const Communicator& ranks) : depth_(depth), ranks_(ranks) {
  if (!is_shared() || (depth - 1) / min_part_cells >= ranks.size()) return;
  throw InputError("--mpi: the volume is cut along z, and its {} planes are too few for {} ranks; use at most {}",
                   depth, ranks.size(), std::max<std::int64_t>((depth - 1) / min_part_cells, 1));
}

Planes Split::own(int rank) const { return {cells(rank).first, rank + 1 == ranks_.size() ? depth_ : cells(rank).end}; }

Messages Split::transfer(const std::function<Planes(int rank)>& wanted, const void* held, void* result,
                         std::int64_t plane_bytes) const {
  const Planes mine = wanted(ranks_.rank());
  Messages messages;
  const auto add = [&](std::vector<DiffdvrMessage>& list, int rank, const void* array, const Planes& in_array,
                       const Planes& planes) {
    if (planes.count() == 0) return;
    // NOLINTNEXTLINE(cppcoreguidelines-pro-type-const-cast): a message has one type for both ways
    auto* bytes = static_cast<std::byte*>(const_cast<void*>(array));
    list.push_back({rank, bytes + (planes.first - in_array.first) * plane_bytes, planes.count() * plane_bytes});
  };
  for (int rank = 0; rank < ranks_.size(); ++rank) {
    if (rank == ranks_.rank()) continue;
    add(messages.out, rank, held, this->held(), own().within(wanted(rank)));
    add(messages.in, rank, result, mine, own(rank).within(mine));
  }
  return messages;
}

Messages Split::borders(void* held, std::int64_t plane_bytes) const {
  return transfer([&](int rank) { return this->held(rank); }, held, held, plane_bytes);
}

void Split::gather(std::int64_t plane_bytes, const PlaneReader& read_own,
                   const std::function<void(const PlaneReader&)>& use) const {
  constexpr std::int64_t no_more = -1;
  if (ranks_.leads()) {
    use([&](std::int64_t plane, std::span<std::byte> bytes) {
      int owner = 0;
      while (!own(owner).has(plane)) ++owner;
      if (owner == 0) return read_own(plane, bytes);
      ranks_.sum(plane);
      ranks_.exchange({.in = {{owner, bytes.data(), plane_bytes}}});
    });
    ranks_.sum(no_more);
    return;
  }
  Array<std::byte> bytes(plane_bytes);
  for (std::int64_t plane = ranks_.sum(0); plane != no_more; plane = ranks_.sum(0)) {
    if (!own().has(plane)) continue;
    read_own(plane, bytes);
    ranks_.exchange({.out = {{0, bytes.data(), plane_bytes}}});
  }
}

}  // namespace diffdvr
