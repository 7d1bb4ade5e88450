#include "scene/volume_part.hpp"

#include <cstring>
#include <mutex>

#include "core/error.hpp"
#include "io/stream/checksum.hpp"
#include "scene/values/histogram.hpp"
#include "scene/values/value_sample.hpp"

namespace diffdvr {
namespace {

constexpr double unlimited = std::numeric_limits<double>::infinity();

std::span<const std::byte> plane_of(const PlacedVolume& slab, std::int64_t plane) {
  return slab.bytes().subspan(plane * slab.plane_bytes(), slab.plane_bytes());
}

/// What is known of all a volume's voxels once each rank has seen its own planes.
class Survey {
 public:
  explicit Survey(const PlacedVolume& header)
      : header_(header),
        area_(header.size.x * header.size.y),
        nodes_{sample_nodes(header.size.x, profile_side), sample_nodes(header.size.y, profile_side),
               sample_nodes(header.size.z, profile_side)},
        sampled_(header.has_colors() ? std::vector<std::int64_t>() : histogram_nodes(product(header.size))),
        coarse_(nodes_[0].size() * nodes_[1].size() * nodes_[2].size() * header.channels),
        sample_(sampled_.size()) {}

  /// In rising order.
  void take(const PlacedVolume& slab, std::int64_t in_slab, std::int64_t plane) {
    const std::span<const std::byte> bytes = plane_of(slab, in_slab);
    checksum_ = checksum({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, checksum_);
    if (const auto& flags = slab.is_missing; !flags.empty())
      missing_ += std::count(flags.begin() + in_slab * area_, flags.begin() + (in_slab + 1) * area_, true);
    const auto stored = [&](std::int64_t in_plane, int channel) {
      const std::int64_t node = in_slab * area_ + in_plane;
      if (!slab.is_missing.empty() && slab.is_missing[node]) return std::numeric_limits<float>::quiet_NaN();
      return std::visit([&](const auto& all) { return static_cast<float>(all[node * slab.channels + channel]); },
                        slab.voxels);
    };
    for (auto node = std::ranges::lower_bound(sampled_, plane * area_);
         node != sampled_.end() && *node < (plane + 1) * area_; ++node)
      sample_[node - sampled_.begin()] = stored(*node - plane * area_, 0);
    const auto z = std::ranges::find(nodes_[2], plane);
    if (z == nodes_[2].end()) return;
    float* next = &coarse_[coarse_.size() / nodes_[2].size() * (z - nodes_[2].begin())];
    for (const std::int64_t y : nodes_[1]) {
      for (const std::int64_t x : nodes_[0]) {
        for (int channel = 0; channel < slab.channels; ++channel) *next++ = stored(y * slab.size.x + x, channel);
      }
    }
  }

  /// Fills in the part, and returns the coarse grid.
  PlacedVolume finish(VolumePart& part) {
    const Communicator& ranks = part.split.ranks();
    const std::vector<double> checksums = ranks.all(checksum_);
    for (int rank = 0; rank < ranks.size(); ++rank) {
      part.checksum = joined_checksum(part.checksum, static_cast<std::uint32_t>(checksums[rank]),
                                      part.split.own(rank).count() * header_.plane_bytes());
    }
    for (std::vector<float>* values : {&sample_, &coarse_}) ranks.merge(std::as_writable_bytes(std::span(*values)));
    part.sample = std::move(sample_);
    part.missing = ranks.sum(missing_);

    PlacedVolume coarse =
        header_.regridded({std::ssize(nodes_[0]), std::ssize(nodes_[1]), std::ssize(nodes_[2])}, header_.channels);
    coarse.scale = header_.scale;
    coarse.offset = header_.offset;
    for (std::size_t i = 0; i < coarse_.size(); ++i) {
      if (!std::isnan(coarse_[i])) continue;
      coarse.is_missing.resize(coarse_.size());
      coarse.is_missing[i] = true;
      coarse_[i] = 0;
    }
    coarse.voxels = Array<float>(coarse_.begin(), coarse_.end());
    return coarse;
  }

 private:
  const PlacedVolume& header_;
  std::int64_t area_;
  std::array<std::vector<std::int64_t>, 3> nodes_;  ///< of the coarse grid
  std::vector<std::int64_t> sampled_;
  std::vector<float> coarse_, sample_;
  std::uint32_t checksum_ = 0;
  std::int64_t missing_ = 0;
};

void hold(VolumePart& part, PlacedVolume slab) {
  part.held = std::make_shared<const PlacedVolume>(std::move(slab));
  part.read = [held = part.held, first = part.split.held().first](const Planes& /*planes*/, const SlabTaker& take) {
    take(*held, first);
  };
}

/// `copy` takes the held planes, unless it is null.
PlacedVolume surveyed(PlacedVolume header, VolumePart part, std::optional<PlacedVolume> copy) {
  const Planes held = part.split.held();
  Survey survey(header);
  const auto take = [&](const PlacedVolume& slab, std::int64_t first) {
    for (auto [plane, end] = held.within({first, first + slab.size.z}); plane < end; ++plane) {
      if (part.split.own().has(plane)) survey.take(slab, plane - first, plane);
      if (copy) std::ranges::copy(plane_of(slab, plane - first), writable_plane(*copy, plane - held.first));
    }
  };
  part.split.ranks().together([&] { part.read(held, take); });
  if (copy) hold(part, std::move(*copy));
  header.coarse = std::make_shared<const PlacedVolume>(survey.finish(part));
  header.part = std::make_shared<const VolumePart>(std::move(part));
  return header;
}

}  // namespace

std::byte* writable_plane(PlacedVolume& slab, std::int64_t plane) {
  return std::visit([](auto& all) { return reinterpret_cast<std::byte*>(all.data()); }, slab.voxels) +
         plane * slab.plane_bytes();
}

PlacedVolume as_part(PlacedVolume header, const Split& split, const SlabReader& read, double room) {
  const std::int64_t planes = split.held().count();
  std::optional<PlacedVolume> copy;
  if (static_cast<double>(planes * header.plane_bytes()) <= room) copy = slab_like(header, planes);
  return surveyed(std::move(header), {split, read, nullptr, room}, std::move(copy));
}

PlacedVolume with_held_voxels(PlacedVolume header, const Split& split, Voxels held) {
  header.voxels = std::move(held);
  if (!split.is_shared()) return header;
  PlacedVolume slab = slab_like(header, 0);
  slab.size.z = split.held().count();
  std::swap(slab.voxels, header.voxels);
  VolumePart part{split, {}, nullptr, unlimited};
  hold(part, std::move(slab));
  return surveyed(std::move(header), std::move(part), std::nullopt);
}

Split split_of(const PlacedVolume& volume) { return volume.part ? volume.part->split : Split(volume.size.z); }

void for_each_plane(const PlacedVolume& volume, const Planes& planes,
                    const std::function<void(std::int64_t plane, std::span<const std::byte> bytes)>& take) {
  const auto take_slab = [&](const PlacedVolume& slab, std::int64_t first) {
    for (auto [plane, end] = planes.within({first, first + slab.size.z}); plane < end; ++plane)
      take(plane, plane_of(slab, plane - first));
  };
  volume.part ? volume.part->read(planes, take_slab) : take_slab(volume, 0);
}

PlacedVolume slab_like(const PlacedVolume& volume, std::int64_t planes) {
  PlacedVolume slab = volume.regridded(volume.size, volume.channels);
  slab.size.z = planes;
  slab.scale = volume.scale;
  slab.offset = volume.offset;
  const auto sized = [&]<class T>(const Array<T>& /*like*/) {
    return Voxels(Array<T>(product(slab.size) * slab.channels));
  };
  slab.voxels = std::visit(sized, volume.voxels);
  return slab;
}

PlacedVolume copy_of_planes(const PlacedVolume& volume, const Planes& planes) {
  PlacedVolume slab = slab_like(volume, planes.count());
  for_each_plane(volume, planes.within(split_of(volume).held()),
                 [&](std::int64_t plane, std::span<const std::byte> bytes) {
                   std::ranges::copy(bytes, writable_plane(slab, plane - planes.first));
                 });
  return slab;
}

PlacedVolume fetch_planes(const PlacedVolume& volume, const std::function<Planes(int rank)>& wanted) {
  const Split split = split_of(volume);
  PlacedVolume slab = copy_of_planes(volume, wanted(split.ranks().rank()));
  if (!split.is_shared()) return slab;
  split.ranks().exchange(
      split.transfer(wanted, held_slab(volume).bytes().data(), writable_plane(slab, 0), volume.plane_bytes()));
  return slab;
}

const PlacedVolume& held_slab(const PlacedVolume& volume) {
  if (!volume.part) return volume;  // NOLINT(bugprone-return-const-ref-from-parameter): a part's lives no longer
  if (volume.part->held) return *volume.part->held;
  throw MachineError("the volume is too large for this job to hold; use more ranks with --mpi, or allow more --memory");
}

void gather_floats(const PlacedVolume& volume, const std::function<void(const VoxelReader&)>& use) {
  const Split split = split_of(volume);
  const auto read_own = [&](std::int64_t plane, std::span<std::byte> bytes) {
    std::ranges::copy(plane_of(held_slab(volume), plane - split.held().first), bytes.begin());
  };
  split.gather(volume.plane_bytes(), read_own, [&](const Split::PlaneReader& read) {
    Array<float> floats(volume.plane_bytes() / sizeof(float));
    const std::int64_t length = std::ssize(floats);
    std::int64_t at_hand = -1;
    std::mutex mutex;
    use([&](std::int64_t first, std::span<float> values) {
      const std::scoped_lock lock(mutex);
      for (std::int64_t count = 0; !values.empty(); first += count, values = values.subspan(count)) {
        if (std::exchange(at_hand, first / length) != first / length)
          read(at_hand, std::as_writable_bytes(std::span(floats)));
        count = std::min(std::ssize(values), length - first % length);
        std::copy_n(&floats[first % length], count, values.begin());
      }
    });
  });
}

}  // namespace diffdvr
