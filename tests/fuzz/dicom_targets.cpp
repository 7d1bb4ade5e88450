#include "fuzz/dicom_targets.hpp"

#include "io/dicom/streams.hpp"
#include "io/modules/dicom/codecs.hpp"
#include "io/modules/dicom/csa.hpp"
#include "io/stream/file.hpp"

namespace diffdvr::test {
namespace {

namespace fs = std::filesystem;

constexpr FrameSize size{16, 8};

template <class Parse>
void parse_file(const fs::path& file, Parse parse) {
  try {
    parse(read_file(file));
  } catch (const Refusal& refusal) {
    throw InputError("{}", refusal.sentence);
  }
}

}  // namespace

Samples jpeg_samples(const fs::path& /*file*/) {
  const std::vector<int> values = ramp<int>(size.area(), 0, 31);
  return {lossless_jpeg(values, size.columns, 12), lossless_jpeg(values, size.columns, 16, 6, 2),
          lossy_jpeg({3, 200}, 8)};
}

Samples rle_samples(const fs::path& /*file*/) { return {rle(ramp<int>(size.area(), 0, 31))}; }

Samples csa_samples(const fs::path& /*file*/) { return {csa({{"a", {"3", ""}}, {"b", {"0.5", "-1.0", "2"}}})}; }

void use_jpeg(const fs::path& file) {
  parse_file(file, [](std::string_view bytes) { check_jpeg(bytes, size); });
}

void use_rle(const fs::path& file) {
  parse_file(file, [](std::string_view bytes) { decode_rle(bytes, size, 2); });
}

void use_csa(const fs::path& file) { parse_file(file, read_csa); }

}  // namespace diffdvr::test
