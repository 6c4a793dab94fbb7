#include "runtime/core/safety/supervision.h"

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "runtime/core/registered_memory.h"

namespace qtiqnn::safety {
namespace {

/// By the bits, so that no flag of the compiler's or the processor's has a say.
template <typename Bits>
Status check_exponents(const std::string& name, std::span<const std::byte> bytes, Bits exponent) {
  for (std::size_t index = 0; index < bytes.size() / sizeof(Bits); ++index) {
    Bits bits = 0;
    std::memcpy(&bits, bytes.data() + index * sizeof(Bits), sizeof(Bits));
    if ((bits & exponent) != exponent) continue;
    const bool is_infinite = static_cast<Bits>(bits << 1) == static_cast<Bits>(exponent << 1);
    return fail(ErrorCode::execution_failed, "element {} of output \"{}\" is {}", index, name,
                is_infinite ? "infinite" : "NaN");
  }
  return {};
}

}  // namespace

Result<Supervision> Supervision::begin(std::atomic<int>& executions, CallKind kind) {
  const int step = static_cast<int>(kind);
  for (int count = executions; count * step >= 0;) {
    if (executions.compare_exchange_weak(count, count + step)) return Supervision(executions, step);
  }
  return fail(ErrorCode::not_permitted,
              "safety mode allows no synchronous and asynchronous executions of one graph at once");
}

Status Supervision::accept(const std::vector<TensorInfo>& infos, std::span<const Tensor> outputs,
                           const Watch& watch) {
  // No backend stops within its last step.
  QTIQNN_TRY(watch.check());
  return check_finite(infos, outputs);
}

Status check_finite(const std::vector<TensorInfo>& infos, std::span<const Tensor> outputs) {
  const CpuAccess reading(outputs, false);
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const TensorInfo& info = infos[index];
    if (info.type == DataType::float32)
      QTIQNN_TRY(check_exponents<std::uint32_t>(info.name, outputs[index].bytes(), 0x7f80'0000));
    if (info.type == DataType::float16)
      QTIQNN_TRY(check_exponents<std::uint16_t>(info.name, outputs[index].bytes(), 0x7c00));
  }
  return {};
}

}  // namespace qtiqnn::safety
