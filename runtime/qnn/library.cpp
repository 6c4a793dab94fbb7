#include "runtime/qnn/library.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <cstring>
#include <span>
#include <vector>

#include "runtime/base/errors.h"
#include "runtime/base/paths.h"
#include "runtime/qnn/locations.h"

namespace qtiqnn::qnn {
namespace {

/// Before it, a tensor's description had another size.
constexpr abi::Version oldest_core{2, 15, 0};
constexpr abi::Version declared_core{2, 27, 0};
constexpr abi::Version oldest_system{1, 1, 0};
constexpr abi::Version declared_system{1, 4, 0};

template <typename Header>
Result<const Header*> newest_provider(const std::string& path, const char* symbol,
                                      abi::Version Header::* version, abi::Version oldest) {
  using Get = abi::Status (*)(const Header* const**, std::uint32_t*);
  const auto get = reinterpret_cast<Get>(QTIQNN_TRY(symbol_of(path, symbol)));
  const Header* const* providers = nullptr;
  std::uint32_t count = 0;
  const abi::Status status = get(&providers, &count);
  if (status == abi::status_of(abi::Code::out_of_memory))
    return fail(ErrorCode::out_of_memory, "{} ran out of memory", path);
  if (status != 0 || providers == nullptr || count == 0)
    return fail(ErrorCode::invalid_binary, "{} lists no QNN provider", path);
  const Header* best = nullptr;
  std::vector<std::string> versions;
  for (const Header* provider : std::span(providers, count)) {
    if (provider == nullptr) continue;
    const abi::Version& its = provider->*version;
    versions.push_back(to_string(its));
    if (its.major == oldest.major && its >= oldest && (best == nullptr || its > best->*version))
      best = provider;
  }
  if (best != nullptr) return best;
  return fail(ErrorCode::binary_version,
              "{} has QNN API {}, but {} or a later {}.x is needed; install QAIRT 2.22 or later",
              path, fmt::join(versions, " and "), to_string(oldest), oldest.major);
}

/// The table that follows a header, of which only `size` bytes are known to exist.
template <typename Table, typename Header>
Table table_after(const Header* header, std::size_t size) {
  static_assert(sizeof(Header) % alignof(Table) == 0);
  Table table{};
  std::memcpy(&table, header + 1, size);
  return table;
}

}  // namespace

Result<void*> symbol_of(const std::string& path, const char* name) {
  if (!path_exists(path)) return fail(ErrorCode::not_found, "there is no library {}", path);
  void* library = dlopen(absolute_path(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    return fail(ErrorCode::invalid_binary,
                "{} cannot be loaded: {}. It may be for another processor, or lack a library of "
                "its own",
                path, dlerror());
  }
  if (void* symbol = dlsym(library, name)) return symbol;
  return fail(ErrorCode::missing_symbol, "{} is another kind of library: it does not export {}",
              path, name);
}

Result<BackendLibrary> BackendLibrary::open(const std::string& path) {
  offer_skels_beside(absolute_path(path));
  const abi::ProviderHeader* provider = QTIQNN_TRY(newest_provider(
      path, abi::get_providers_symbol, &abi::ProviderHeader::core_version, oldest_core));
  const std::size_t size =
      provider->core_version >= declared_core ? sizeof(abi::Functions) : abi::slots_since_2_27;
  BackendLibrary library{absolute_path(path), *provider,
                         table_after<abi::Functions>(provider, size)};
  const char* id = nullptr;
  if (call(library.functions.backend_get_build_id, &id) == 0 && id != nullptr)
    library.build_id = id;
  return library;
}

bool BackendLibrary::is_ours() const {
  return header.name != nullptr && std::string_view(header.name).starts_with("QTIQNN");
}

bool BackendLibrary::claims(abi::Capability capability) const {
  return call(functions.has_capability, capability) == 0;
}

Result<SystemLibrary> SystemLibrary::open(std::string path) {
  if (path.empty()) path = find_library(system_library_name);
  if (path.empty()) {
    return fail(ErrorCode::not_found,
                "reading it needs Qualcomm's {}, which is not in {}; name it as the system "
                "library, or set QTIQNN_QNN_PATH to its folder",
                system_library_name, fmt::join(library_folders(), ", "));
  }
  const abi::SystemProviderHeader* provider = QTIQNN_TRY(newest_provider(
      path, abi::get_system_providers_symbol, &abi::SystemProviderHeader::version, oldest_system));
  const std::size_t size = provider->version >= declared_system ? sizeof(abi::SystemFunctions)
                                                                : abi::system_slots_since_1_4;
  return SystemLibrary{path, table_after<abi::SystemFunctions>(provider, size), provider->version};
}

std::optional<abi::Version> sdk_version_in(std::string_view build_id) {
  abi::Version version;
  const int read = std::sscanf(std::string(build_id).c_str(), "v%4u.%4u.%4u", &version.major,
                               &version.minor, &version.patch);
  return read == 3 ? std::optional(version) : std::nullopt;
}

std::string sdk_name(std::string_view build_id) {
  if (const auto version = sdk_version_in(build_id)) return "QAIRT " + to_string(*version);
  return build_id.empty() ? "of an unknown version" : std::string(build_id);
}

std::string to_string(const abi::Version& version) {
  return fmt::format("{}.{}.{}", version.major, version.minor, version.patch);
}

}  // namespace qtiqnn::qnn
