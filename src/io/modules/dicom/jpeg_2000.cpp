// JPEG 2000, by OpenJPEG: a bare codestream, as DICOM asks, or the JP2 file that some writers put there.
#include "codecs.hpp"

#ifdef DIFFDVR_HAS_OPENJPEG
#include <openjpeg.h>

#include <memory>

namespace diffdvr {
namespace {

struct Source {
  std::string_view bytes;
  std::size_t at = 0;
};

OPJ_SIZE_T read_source(void* buffer, OPJ_SIZE_T count, void* user) {
  auto& [bytes, at] = *static_cast<Source*>(user);
  if (at >= bytes.size()) return static_cast<OPJ_SIZE_T>(-1);
  count = bytes.copy(static_cast<char*>(buffer), count, at);
  at += count;
  return count;
}

OPJ_BOOL seek_source(OPJ_OFF_T to, void* user) {
  auto& [bytes, at] = *static_cast<Source*>(user);
  if (to < 0 || to > std::ssize(bytes)) return OPJ_FALSE;
  at = to;
  return OPJ_TRUE;
}

OPJ_OFF_T skip_source(OPJ_OFF_T count, void* user) {
  return seek_source(static_cast<OPJ_OFF_T>(static_cast<Source*>(user)->at) + count, user) ? count : -1;
}

template <class T>
std::unique_ptr<T, void (*)(T*)> owned(T* pointer, void (*destroy)(T*)) {
  if (pointer == nullptr) throw std::bad_alloc();
  return {pointer, destroy};
}

void require(bool is_sound) {
  if (!is_sound) throw Refusal{"truncated or damaged: its JPEG 2000 stream cannot be decoded"};
}

}  // namespace

DecodedFrame decode_jpeg_2000(std::string_view stream, const FrameSize& size) {
  Source source{stream};
  const auto input = owned(opj_stream_create(stream.size() + 1, OPJ_TRUE), opj_stream_destroy);
  opj_stream_set_user_data(input.get(), &source, nullptr);
  opj_stream_set_user_data_length(input.get(), stream.size());
  opj_stream_set_read_function(input.get(), read_source);
  opj_stream_set_seek_function(input.get(), seek_source);
  opj_stream_set_skip_function(input.get(), skip_source);

  const auto codec =
      owned(opj_create_decompress(stream.starts_with('\xff') ? OPJ_CODEC_J2K : OPJ_CODEC_JP2), opj_destroy_codec);
  opj_dparameters_t parameters;
  opj_set_default_decoder_parameters(&parameters);
  require(opj_setup_decoder(codec.get(), &parameters) && opj_decoder_set_strict_mode(codec.get(), OPJ_TRUE));
  opj_image_t* header = nullptr;
  require(opj_read_header(input.get(), codec.get(), &header));
  const auto image = owned(header, opj_image_destroy);
  const auto require_size = [&] {
    require(image->numcomps > 0);
    require_grey_frame("JPEG 2000", {image->comps->w, image->comps->h}, image->numcomps, size);
  };
  require_size();
  require(opj_decode(codec.get(), input.get(), image.get()) && opj_end_decompress(codec.get(), input.get()));
  require_size();  // a JP2 file's palette may have added components
  const opj_image_comp_t& grey = *image->comps;
  require(grey.data != nullptr);
  return {{grey.data, grey.data + size.area()}, static_cast<int>(grey.prec), grey.sgnd != 0};
}

}  // namespace diffdvr
#else
diffdvr::DecodedFrame diffdvr::decode_jpeg_2000(std::string_view, const FrameSize&) {
  throw Refusal{"its pixels are JPEG 2000; install OpenJPEG (Debian package libopenjp2-7-dev), and build again"};
}
#endif
