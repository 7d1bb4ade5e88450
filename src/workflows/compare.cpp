#include <tbb/parallel_for_each.h>
#include <tbb/task_arena.h>

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>
#include <set>

#include "core/error.hpp"
#include "io/stream/file.hpp"
#include "report/junit.hpp"
#include "report/pictures.hpp"
#include "workflows/comparing/comparison.hpp"
#include "workflows/output/pages.hpp"
#include "workflows/workflows.hpp"

namespace diffdvr {
namespace {

std::string summary(const Comparison& each) {
  if (!each.difference) return each.passed() ? "equal bytes" : "";
  const ImageDifference& found = *each.difference;
  if (found.largest == 0) return "equal";
  return fmt::format("largest error {:.3g} at column {}, row {}; RMS {:.3g}; PSNR {:.2f} dB{}", found.largest,
                     found.column, found.row, found.rms, found.psnr,
                     found.ssim ? fmt::format("; SSIM {:.5f}", *found.ssim) : "");
}

std::string verdict(const Comparison& each) { return each.passed() ? "passed" : each.failure + each.error; }

Json to_json(const Comparison& each) {
  Json entry{{"name", each.name}, {"passed", each.passed()}};
  if (!each.passed()) entry[each.error.empty() ? "failure" : "error"] = verdict(each);
  if (const auto& found = each.difference) {
    entry.update({{"largest_error", found->largest},
                  {"column", found->column},
                  {"row", found->row},
                  {"rms", found->rms},
                  {"psnr", found->psnr},
                  {"differing_percent", found->differing_percent}});
    if (found->ssim) entry["ssim"] = *found->ssim;
  }
  return entry;
}

/// A file that is missing or cannot be read has no picture, and must not cost the whole report.
void add_picture(const Context& context, std::vector<Picture>& row, const std::string& side,
                 const std::filesystem::path& file) {
  try {
    if (!file.empty()) row.push_back({side, read_image(file).image});
  } catch (const InputError& error) {
    context.log(Level::detail, "{}", error.what());
  }
}

/// Writes a failure's difference image, and shows it on the page if there is one.
void show_failure(const Context& context, const Comparison& each, const OutputFolder& folder, Page* page) {
  std::vector<Picture> row;
  add_picture(context, row, "New", each.judged.fresh);
  add_picture(context, row, "Baseline", each.judged.baseline);
  if (each.difference && row.size() == 2) {
    folder.write(each.name + ".difference.png",
                 encode_image(difference_picture(row[0].image, row[1].image).image, ImageFormat::png));
    DifferencePicture small = difference_picture(row[0].image, row[1].image, 512);
    row.push_back({fmt::format("Difference; white is {:.2g}", small.scale), std::move(small.image)});
  }
  if (page == nullptr) return;
  page->heading(each.name);
  page->paragraph("Failed: " + each.failure + ".");
  page->pictures(row);
}

/// The failures come first in `all`.
void write_report(const Context& context, const Options& options, const std::vector<Comparison>& all,
                  std::int64_t failed, const OutputFolder& folder) {
  constexpr int max_shown = 24;
  Page page("Image comparison", fmt::format("{} against {}", options.inputs[0].string(), options.inputs[1].string()));
  page.figures({{"Failed", std::to_string(failed)}, {"Passed", std::to_string(std::ssize(all) - failed)}});
  std::vector<std::vector<std::string>> rows;
  for (const Comparison& each : all) {
    if (!each.failure.empty()) show_failure(context, each, folder, rows.size() < max_shown ? &page : nullptr);
    rows.push_back({each.name, verdict(each), summary(each)});
  }
  page.heading("All images");
  page.table({"Image", "Verdict", "Figures"}, rows);
  write_page(context, folder, page);
}

void write_junit(const std::filesystem::path& path, const std::vector<Comparison>& all,
                 const std::vector<std::filesystem::path>& inputs) {
  std::vector<TestCase> cases(all.size());
  std::ranges::transform(all, cases.begin(), [](const Comparison& each) {
    return TestCase{each.name, each.failure, each.error, summary(each)};
  });
  OutputFolder(path.parent_path(), inputs).write(path.filename().string(), junit_xml("diffdvr compare", cases));
}

/// If there is nothing to compare, a report that says so replaces the one of an earlier run, which may have passed.
std::vector<Comparison> pair_or_report(const Options& options, LeftOut& left_out) {
  try {
    return pair_images(options, left_out);
  } catch (const InputError& error) {
    if (!options.compare.junit.empty())
      write_junit(options.compare.junit, {{.name = "finding the images", .error = error.what()}}, options.inputs);
    throw;
  }
}

void log_left_out(const Context& context, const LeftOut& left_out) {
  for (const auto& path : left_out.hidden)
    context.log(Level::warning, "{} is not compared: it is hidden, and the other side lacks it", path.string());
  if (left_out.other_files.empty()) return;
  std::set<std::string> kinds;
  for (const auto& path : left_out.other_files) {
    context.log(Level::detail, "{}: not compared", path.string());
    kinds.insert(path.has_extension() ? "*" + ending_of(path) : "files without an extension");
  }
  context.log(Level::note, "Not compared, as they are no images: {}", fmt::join(kinds, ", "));
}

/// Logs the pair, updates its baseline on request, and returns what it adds to the exit status.
ExitStatus settle(const Context& context, const Comparison& each, const Options& options, bool is_alone) {
  if (each.passed()) {
    context.log(is_alone ? Level::note : Level::detail, "{}: passed: {}", each.name, summary(each));
  } else if (options.compare.update && each.can_be_baseline) {
    update_baseline(each, options);
    context.log(Level::note, "{}: updated", each.name);
  } else if (options.compare.update && each.fresh.empty()) {
    context.log(Level::warning, "{} is an orphan: no new image goes with it", each.baseline.front().string());
  } else {
    context.log(each.error.empty() ? Level::warning : Level::error, "{}: {}{}{}", each.name, verdict(each),
                each.difference ? "; " : "", summary(each));
    return each.error.empty() ? ExitStatus::differs : ExitStatus::bad_input;
  }
  return ExitStatus::done;
}

}  // namespace

Result run_compare(const Options& options, const Context& context) {
  const Stopwatch clock;
  if (!options.compare.junit.empty()) require_writable(options.compare.junit.parent_path());
  if (!options.output.empty()) require_writable(options.output);
  LeftOut left_out;
  std::vector<Comparison> all = pair_or_report(options, left_out);
  log_left_out(context, left_out);
  if (is_same_file(options.inputs[0], options.inputs[1]))
    context.log(Level::warning, "{} is its own baseline, so nothing can differ", options.inputs[0].string());
  // Isolated, or a thread that waits inside one pair would start on more, and hold all their images.
  tbb::parallel_for_each(
      all, [&](Comparison& each) { tbb::this_task_arena::isolate([&] { judge(each, options.compare); }); });
  const auto failed = std::ranges::stable_partition(all, std::not_fn(&Comparison::passed)).begin() - all.begin();

  Json metrics = common_metrics(options, *open_cpu(), clock);
  metrics.update({{"failed", failed}, {"passed", std::ssize(all) - failed}});
  std::vector<std::filesystem::path> inputs;
  for (const Comparison& each : all) {
    metrics["images"].push_back(to_json(each));
    for (const auto* side : {&each.fresh, &each.baseline}) inputs.insert(inputs.end(), side->begin(), side->end());
  }
  if (all.size() == 1 && all[0].difference) metrics["psnr"] = all[0].difference->psnr;
  if (!options.compare.junit.empty()) write_junit(options.compare.junit, all, inputs);
  if (!options.output.empty()) {
    const OutputFolder folder(options.output, inputs);
    write_report(context, options, all, failed, folder);
    folder.finish(options, metrics);
  }

  ExitStatus worst = ExitStatus::done;
  for (const Comparison& each : all) worst = std::max(worst, settle(context, each, options, all.size() == 1));
  if (all.size() > 1) context.log(Level::note, "{} of {} images passed", std::ssize(all) - failed, all.size());
  return {metrics, worst};
}

}  // namespace diffdvr
