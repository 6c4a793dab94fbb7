// Loads a model as the element does, and infers once. It prints the milliseconds until each was
// done, and by how many megabytes the process grew at most.
//
//     bench-load MODEL THREADS [CACHE_FOLDER]

#include <cstdio>
#include <fstream>

#include "bench/stopwatch.h"
#include "models/loaded_model.h"
#include "models/setting_text.h"
#include "runtime/base/errors.h"

namespace qtiqnn {
namespace {

// Not getrusage's figure, which a process inherits from the one that started it.
double peak_megabytes() {
  std::ifstream status("/proc/self/status");
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  double kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024 / 1e6;
}

Status load_and_infer(std::span<char*> arguments) {
  if (arguments.size() < 3)
    return fail(ErrorCode::invalid_argument, "usage: bench-load MODEL THREADS [CACHE_FOLDER]");
  LoadingSettings settings{.for_frames = true};
  settings.context.threads = QTIQNN_TRY(parse_integer(arguments[2], 1, 256));
  if (arguments.size() > 3) settings.cache = ContextCache(arguments[3], UINT64_MAX);

  const double megabytes = peak_megabytes();
  const Stopwatch watch;
  const Backend backend = QTIQNN_TRY(Backend::open("cpu"));
  const ModelSource source = QTIQNN_TRY(ModelSource::resolve(arguments[1]));
  const LoadedModel model =
      QTIQNN_TRY(load_model(source, *source.description(), backend, settings));
  const double loaded = watch.milliseconds();
  const std::vector<Tensor> inputs = QTIQNN_TRY(model.graph.allocate_inputs());
  const std::vector<Tensor> outputs = QTIQNN_TRY(model.graph.allocate_outputs());
  QTIQNN_TRY(model.graph.execute(inputs, outputs));
  const double inferred = watch.milliseconds();
  fmt::print("{} {} {}\n", loaded, inferred, peak_megabytes() - megabytes);
  return {};
}

}  // namespace
}  // namespace qtiqnn

int main(int argc, char** argv) {
  const qtiqnn::Status status = qtiqnn::load_and_infer({argv, argv + argc});
  if (!status) std::fprintf(stderr, "%s\n", status.error().message.c_str());
  return status ? 0 : 1;
}
