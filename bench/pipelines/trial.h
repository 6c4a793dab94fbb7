#pragma once

#include <cstdint>

// What frame_pipelines.py calls, which declares the same structures. Both functions run one
// pipeline from 1080p NV12 to a line of JSON for each frame, and give 0, or else say why on
// standard error.
extern "C" {

struct Trial {
  /// `distinct_frames` of them, one after another, which are taken in turn.
  const std::uint8_t* frames;
  int distinct_frames;
  /// So many are timed, between others that fill the pipeline and keep it full.
  int timed_frames;
  const char* json_path;
  /// The results, for each frame. CPU time is the whole process's.
  double ms;
  double cpu_ms;
};

/// One of a peer's requests, with its buffers bound: YOLOX-nano's input and its output.
struct Lane {
  float* input;
  const float* output;
  void (*infer)();
};

int run_our_pipeline(Trial* trial, const char* model, int threads);
/// With a thread for each lane.
int run_rival_pipeline(Trial* trial, const Lane* lanes, int count);
}
