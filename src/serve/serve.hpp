// The command `serve`: the editor, behind a server of HTTP.
#pragma once

#include "workflows/workflows.hpp"

namespace diffdvr {

/// Announces its "url" once it listens, and serves until it is cancelled.
Result run_serve(const Options& options, const Context& context);

}  // namespace diffdvr
