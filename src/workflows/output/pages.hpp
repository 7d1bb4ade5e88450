// Parts that several commands' reports share.
#pragma once

#include "optimize/loop.hpp"
#include "report/page.hpp"
#include "workflows/run/session.hpp"

namespace diffdvr {

Page start_page(const std::string& title, const SceneFile& scene, const Device& device);

/// Adds the reference and the result's difference from it to `row`, and shows them side by side.
void show_comparison(Page& page, std::vector<Picture> row, const Image& result, Image reference);

void show_loss_curve(Page& page, const History& history);

/// Each over the histogram of the first one's volume.
void show_transfer_functions(Page& page, const std::vector<std::pair<std::string, Scene>>& scenes);

/// report.html, with its plots beside it.
void write_page(const Context& context, const OutputFolder& folder, const Page& page);

}  // namespace diffdvr
