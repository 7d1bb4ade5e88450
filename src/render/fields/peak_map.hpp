// The map with which `mip` and `minip` leap over blocks. kernels/march/mip.hpp reads it.
#pragma once

#include "render/field.hpp"
#include "render/transfer/table.hpp"

namespace diffdvr {

struct PeakMap {
  std::vector<float> peaks;  ///< as in `SkipMapView`
  Triple<int> size{};
  int block = 1;
};

/// `sign` is 1 where the greatest of the field's values is sought, and -1 for the least. `has_alpha` says that the
/// pixel takes the table's absorption too.
PeakMap make_peak_map(StoredField& field, const Size3& nodes, const TransferTable<double>& table, double sign,
                      bool has_alpha);

}  // namespace diffdvr
