// What earlier runs and their shards have left in an output folder. Each run's metrics record its numbered images and
// its `job`, a checksum of what it was asked to do; only files that such a record names are ever removed.
#pragma once

#include "workflows/output/output_folder.hpp"

namespace diffdvr {

/// For a run that is about to replace images: another job's views.json would pair them with the wrong cameras.
void remove_outdated_view_lists(const OutputFolder& folder, const Options& options, const std::string& job);

/// For a whole run that has succeeded: removes the numbered images that the same command recorded and this run did not
/// write, and the tables of another job's shards.
void remove_stale_results(const OutputFolder& folder, const Json& metrics);

}  // namespace diffdvr
