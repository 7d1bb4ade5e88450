// The voxels that a network is fitted to. It takes them from 0 to 1 over their range, and a missing one as 0.
#pragma once

#include "io/volume/slabs.hpp"
#include "neural/model.hpp"

namespace diffdvr {

class SourceVoxels {
 public:
  /// Goes through the volume once. Here and later, `between_slabs` may throw.
  SourceVoxels(Slabs slabs, std::function<void()> between_slabs);

  /// For a network whose output is such a share of the range.
  const Volume& header() const { return header_; }
  /// Then every share is 0.
  bool is_constant() const { return is_constant_; }
  bool is_streamed() const { return slabs_.is_streamed(); }
  /// Of the voxels alone, in the file's type, without compression.
  double stored_bytes() const;

  /// Puts the pool's values on the device.
  void fill(const VoxelPool& pool, Device& device, std::uint16_t* values) const;

  /// Over all voxels, with the range as the peak.
  double psnr(Model& model) const;

 private:
  using TakeShares = std::function<void(std::span<const float> shares, std::int64_t first)>;
  void each_run(const TakeShares& take) const;

  Slabs slabs_;
  std::function<void()> between_slabs_;
  Volume header_;
  bool is_constant_ = false;
};

}  // namespace diffdvr
