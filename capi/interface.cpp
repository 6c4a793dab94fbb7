#include <array>

#include "capi/objects.h"

namespace qtiqnn::capi {
namespace {

const qtiqnn_last_error_v1 error_table{sizeof(error_table), qtiqnn_get_interface, last_message};

// In the order of their ids, from 1.
constexpr std::array<const void*, QTIQNN_RESULTS_V1> tables{
    &error_table,          &backend_table,       &device_table,      &context_table,
    &context_config_table, &custom_config_table, &async_depth_table, &binary_buffer_table,
    &binary_table,         &metadata_table,      &graph_table,       &graph_config_table,
    &tensor_table,         &memory_table,        &signal_table,      &profile_table,
    &model_table,          &preprocessor_table,  &decoder_table,     &results_table,
};

}  // namespace
}  // namespace qtiqnn::capi

const void* qtiqnn_get_interface(qtiqnn_interface_id id) {
  const auto& tables = qtiqnn::capi::tables;
  return id >= 1 && id <= std::ssize(tables) ? tables[id - 1] : nullptr;
}
