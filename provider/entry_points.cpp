#include <new>

#include "provider/tables.h"

namespace qtiqnn::provider {
namespace {

/// The first call makes the table, which allocates.
template <auto table, typename Header>
abi::Status give(const Header* const** providers, std::uint32_t* count) noexcept {
  if (providers == nullptr || count == nullptr) return abi::status_of(abi::Code::invalid_argument);
  try {
    static const Header* const only = &table().header;
    *providers = &only;
  } catch (const std::bad_alloc&) {
    return abi::status_of(abi::Code::out_of_memory);
  }
  *count = 1;
  return abi::status_of(abi::Code::ok);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are QNN's.
extern "C" abi::Status QnnInterface_getProviders(const abi::ProviderHeader* const** providers,
                                                 std::uint32_t* count) {
  return give<backend_table>(providers, count);
}

extern "C" abi::Status QnnSystemInterface_getProviders(
    const abi::SystemProviderHeader* const** providers, std::uint32_t* count) {
  return give<system_table>(providers, count);
}
// NOLINTEND(readability-identifier-naming)

}  // namespace qtiqnn::provider
