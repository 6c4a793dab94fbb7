#pragma once

#include <cstddef>
#include <cstdint>

// The most that a file or a frame may ask of us. Each is far above real use, and docs/limits.md
// lists them all.
namespace qtiqnn::limits {

inline constexpr std::size_t mib = std::size_t{1} << 20;
inline constexpr std::size_t gib = std::size_t{1} << 30;

/// A model, or a file of its weights.
inline constexpr std::size_t largest_file = 16 * gib;
inline constexpr std::size_t largest_text = 16 * mib;
/// An input list or a file of encodings, which grow with a data set or with a model's channels.
inline constexpr std::size_t largest_listing = 256 * mib;
/// YAML or a safetensors header, whose tree takes a hundred times the memory of its text.
inline constexpr std::size_t largest_document = 4 * mib;
/// Of one of TFLite's custom operators.
inline constexpr std::size_t largest_custom_options = 32'768;

/// Of subgraphs, of calls of functions, and of a document's lists and dictionaries.
inline constexpr int deepest_nesting = 64;
inline constexpr std::size_t most_nodes = 250'000;
/// An ONNX file's nodes, attributes, tensors and declarations. Two bytes of it can make one.
inline constexpr std::size_t most_records = 8 * most_nodes;
/// Of each: a graph's inputs, its outputs, its updatable tensors, and a binary's sections.
inline constexpr std::size_t most_named_parts = 16'384;
/// A sequence of tensors, or a constant that an operator reads as a parameter.
inline constexpr std::int64_t longest_list = 100'000;
/// A longer name of a node or of an operator is cut short.
inline constexpr std::size_t longest_name = 1024;

inline constexpr std::size_t most_axes = 64;
/// So that a dimension fits in 32 bits, and its product with any 32-bit parameter in 64.
inline constexpr std::int64_t longest_axis = (std::int64_t{1} << 31) - 1;
/// So that the sum of all the sizes in a graph fits in 64 bits.
inline constexpr std::size_t largest_tensor = 64 * gib;
inline constexpr std::size_t largest_computed_constant = 2 * gib;
/// All the constants that an import makes: so much, and so many times the size of its files.
inline constexpr std::size_t constants_of_any_model = 1 * gib;
inline constexpr std::size_t constants_per_stored_byte = 1024;

/// Of a frame, and of a model's picture. Byte offsets within a row then fit an int.
inline constexpr int longest_side = 65'536;
/// That one inference gives, and that it ranks to find those.
inline constexpr int most_objects = 100'000;
/// Class numbers lie below this.
inline constexpr int most_labels = 1'000'000;

}  // namespace qtiqnn::limits
