#pragma once

#include <qtiqnn/backend.h>
#include <qtiqnn/result.h>

#include <cstdint>
#include <optional>
#include <string>

namespace qtiqnn {

/// A folder of context binaries that processes share, each named by a digest of all that it was
/// made from. Files get their names only when they are whole, and are never written to again, so
/// they can be mapped and need no lock. The least recently used go when the folder grows too large.
///
/// Nothing that goes wrong with it is an error: it is logged, and costs time.
class ContextCache {
 public:
  ContextCache(std::string folder, std::uint64_t capacity)
      : folder_(std::move(folder)), capacity_(capacity) {}

  /// As QTIQNN_CACHE_DIR and QTIQNN_CACHE_MB say. Nothing for a size of 0.
  static Result<std::optional<ContextCache>> from_environment();

  /// A digest of a file's content, and for an ONNX model also of its external data. It is
  /// remembered for as long as the file is unchanged.
  Result<std::string> digest_of(const std::string& path, bool is_onnx) const;

  /// A context whose weights are the file's own pages.
  std::optional<Context> load(const std::string& key, const Backend& backend,
                              ContextOptions options, const CallOptions& call) const;

  /// Whether `store` is worth trying.
  bool can_store() const;
  /// Replaces any context under that key, and tells whether it could.
  bool store(const std::string& key, const Context& context, const Backend& backend) const;

 private:
  std::string path_of(const std::string& key) const;
  // A QNN backend's library computes on a damaged binary, or crashes, so each has a digest beside
  // it.
  std::string digest_path_of(const std::string& key) const;
  Status write_digest(const std::string& key) const;
  Status check_digest(const std::string& key) const;
  Result<std::string> remembered_facts(const std::string& path, bool is_onnx) const;
  void make_room(std::uint64_t bytes) const;

  std::string folder_;
  std::uint64_t capacity_;
};

}  // namespace qtiqnn
