// Siemens' private "CSA" header, which says how the tiles of a mosaic lie.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace diffdvr {

/// The entries by name, each with its values parted by backslashes. Throws a Refusal if the bytes end early.
std::map<std::string, std::string> read_csa(std::string_view bytes);

}  // namespace diffdvr
