#include <qtiqnn/instruction_set.h>
#include <sys/auxv.h>

#include <cstdlib>

#include "runtime/base/errors.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace qtiqnn {

#if defined(__x86_64__)
namespace {

/// All zero if the processor lacks the leaf. For what Clang 16's __builtin_cpu_supports cannot
/// name.
struct CpuidLeaf {
  CpuidLeaf(unsigned leaf, unsigned subleaf) {
    __get_cpuid_count(leaf, subleaf, &eax, &ebx, &ecx, &edx);
  }

  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
};

}  // namespace
#endif

std::string_view to_string(InstructionSet set) {
  switch (set) {
    case InstructionSet::portable:
      return "portable";
    case InstructionSet::sse4:
      return "sse4";
    case InstructionSet::avx2:
      return "avx2";
    case InstructionSet::avx512:
      return "avx512";
    case InstructionSet::neon:
      return "neon";
    case InstructionSet::avx_vnni:
      return "avx-vnni";
    case InstructionSet::avx512_vnni:
      return "avx512-vnni";
    case InstructionSet::neon_dot:
      return "neon-dot";
  }
  return "unknown";
}

Result<InstructionSet> parse_instruction_set(std::string_view name) {
  using enum InstructionSet;
  for (const InstructionSet set :
       {portable, sse4, avx2, avx512, neon, avx_vnni, avx512_vnni, neon_dot}) {
    if (to_string(set) == name) return set;
  }
  return fail(ErrorCode::invalid_argument,
              "\"{}\" is not an instruction set: choose avx512-vnni, avx512, avx-vnni, avx2, "
              "sse4, neon-dot, neon or portable",
              name);
}

std::vector<InstructionSet> supported_instruction_sets() {
#if defined(__aarch64__)
  if ((getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0)
    return {InstructionSet::neon_dot, InstructionSet::neon};
  return {InstructionSet::neon};
#else
  // Asked once, since CPUID is slow in a virtual machine.
  static const bool f16c = (CpuidLeaf(1, 0).ecx & bit_F16C) != 0;
  static const bool avx_vnni = (CpuidLeaf(7, 1).eax & bit_AVXVNNI) != 0;
  std::vector<InstructionSet> sets;
  // All that Highway compiles each target with. Its own detection is not used, since merely loading
  // its library spends 6 ms on calibrating a timer.
  const bool sse4 = __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("pclmul") &&
                    __builtin_cpu_supports("aes");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") && f16c;
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  if (avx512 && __builtin_cpu_supports("avx512vnni")) sets.push_back(InstructionSet::avx512_vnni);
  if (avx512) sets.push_back(InstructionSet::avx512);
  if (avx2 && avx_vnni) sets.push_back(InstructionSet::avx_vnni);
  if (avx2) sets.push_back(InstructionSet::avx2);
  if (sse4) sets.push_back(InstructionSet::sse4);
  sets.push_back(InstructionSet::portable);
  return sets;
#endif
}

Result<InstructionSet> default_instruction_set() {
  const std::vector<InstructionSet> sets = supported_instruction_sets();
  const char* wanted = std::getenv("QTIQNN_ISA");
  if (wanted == nullptr || *wanted == '\0') return sets.front();
  std::string names;
  for (const InstructionSet set : sets) {
    if (to_string(set) == wanted) return set;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", to_string(set));
  }
  return fail(ErrorCode::invalid_argument, "QTIQNN_ISA is \"{}\", but this machine has only {}",
              wanted, names);
}

}  // namespace qtiqnn
