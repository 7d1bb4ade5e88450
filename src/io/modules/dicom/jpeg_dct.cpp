// Lossy JPEG of 8 or 12 bits, by GDCM's copies of libjpeg.
#include <gdcmBitmap.h>
#include <gdcmSequenceOfFragments.h>

#include <cstdio>
#include <mutex>

#include "codecs.hpp"

namespace diffdvr {
namespace {

/// GDCM's JPEG decoders print to `stderr`, even for a sound file. It leads nowhere while any of these lives; the
/// program's log has its own handle, so other threads' warnings still show.
class Hush {
 public:
  Hush() { change(1); }
  Hush(const Hush&) = delete;
  Hush& operator=(const Hush&) = delete;
  ~Hush() { change(-1); }

 private:
  static void change([[maybe_unused]] int by) {
#ifdef __GLIBC__  // elsewhere `stderr` may be no variable, and the messages show
    static std::mutex mutex;
    static std::FILE *const terminal = stderr, *const nowhere = std::fopen("/dev/null", "w");
    static int count = 0;
    const std::scoped_lock lock(mutex);
    count += by;
    stderr = count > 0 && nowhere != nullptr ? nowhere : terminal;
#endif
  }
};

template <class Sample>
std::vector<std::uint32_t> samples_of(const gdcm::Bitmap& bitmap, const FrameSize& size) {
  std::vector<Sample> samples(size.area());
  const Hush hush;
  if (!bitmap.GetBuffer(reinterpret_cast<char*>(samples.data())))
    throw Refusal{"damaged: its JPEG stream cannot be decoded"};
  return {samples.begin(), samples.end()};
}

}  // namespace

DecodedFrame decode_jpeg_dct(const CheckedJpeg& jpeg, const FrameSize& size) {
  const std::string stream = jpeg.dct_stream + std::string(jpeg.dct_stream.size() % 2, '\0');
  gdcm::Fragment fragment;
  fragment.SetByteValue(stream.data(), static_cast<std::uint32_t>(stream.size()));
  const gdcm::SmartPointer<gdcm::SequenceOfFragments> fragments = new gdcm::SequenceOfFragments;
  fragments->AddFragment(fragment);

  // GDCM asserts that a header agrees with its stream, so this one is made from the stream.
  const bool is_narrow = jpeg.frame.precision == 8;
  gdcm::Bitmap bitmap;
  bitmap.SetNumberOfDimensions(2);
  bitmap.SetDimension(0, static_cast<unsigned>(size.columns));
  bitmap.SetDimension(1, static_cast<unsigned>(size.rows));
  bitmap.SetPixelFormat(is_narrow ? gdcm::PixelFormat(1, 8, 8, 7) : gdcm::PixelFormat(1, 16, 12, 11));
  bitmap.SetPhotometricInterpretation(gdcm::PhotometricInterpretation::MONOCHROME2);
  bitmap.SetTransferSyntax(gdcm::TransferSyntax::JPEGExtendedProcess2_4);
  bitmap.GetDataElement().SetValue(*fragments);
  return {is_narrow ? samples_of<std::uint8_t>(bitmap, size) : samples_of<std::uint16_t>(bitmap, size),
          jpeg.frame.precision};
}

}  // namespace diffdvr
