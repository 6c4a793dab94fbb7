#include "runtime/import/file_kind.h"

#include <algorithm>
#include <cstddef>

namespace qtiqnn {
namespace {

using namespace std::string_view_literals;

struct Magic {
  std::size_t offset;
  std::string_view bytes;
  std::string_view kind;
};

constexpr std::string_view picture = "a picture";
constexpr std::string_view video = "a video";

constexpr Magic magics[] = {
    {4, "ORTM", "a model in ONNX Runtime's own format; use the ONNX file that it was made from"},
    // The top of a 64-bit length, then the JSON header.
    {4, "\0\0\0\0{"sv, "a safetensors file, which has weights but no graph; export it to ONNX"},
    {0, "PK\x03\x04", "a zip archive or a PyTorch checkpoint; unpack it, or export it to ONNX"},
    {0, "\x80\x02", "a Python pickle, such as a PyTorch checkpoint; export it to ONNX"},
    {0, "\x89HDF", "an HDF5 file, such as a Keras model; export it to TFLite or ONNX"},
    {0, "\x1f\x8b", "a gzip archive; unpack it"},
    {0, "\177ELF", "a program or a library"},
    {0, "\x89PNG", picture},
    {0, "\xff\xd8\xff", picture},
    {0, "GIF8", picture},
    {8, "WEBP", picture},
    {8, "AVI ", video},
    {4, "ftyp", video},
    {0, "\x1a\x45\xdf\xa3", video},
};

bool is_text(std::string_view start) {
  return std::ranges::all_of(start, [](unsigned char byte) {
    return byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r';
  });
}

}  // namespace

std::optional<std::string_view> guess_file_kind(std::string_view content) {
  const std::string_view start = content.substr(0, 512);
  for (const Magic& magic : magics) {
    if (start.size() > magic.offset && start.substr(magic.offset).starts_with(magic.bytes)) {
      return magic.kind;
    }
  }
  return is_text(start) ? std::optional("text"sv) : std::nullopt;
}

}  // namespace qtiqnn
