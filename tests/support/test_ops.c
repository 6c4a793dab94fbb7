// An op package for the tests, and providers that are wrong in one way each.

#include <qtiqnn/c/op_package.h>
#include <stdlib.h>

// So that a test can tell whether any of the library's code has run.
__attribute__((constructor)) static void note_loading(void) {
  setenv("QTIQNN_TEST_OPS_LOADED", "1", 1);
}

static const char* infer(const qtiqnn_op_call* call) {
  if (call->input_count != 1 || call->inputs[0].type != QTIQNN_FLOAT32) return "it takes one float";
  if (call->parameter_count != 1) return "it takes one parameter";
  call->outputs[0] = call->inputs[0];
  return NULL;
}

// Copies its input, after calling the `struct Hook` whose address is its parameter. That may be a
// real, since QNN's integers are too short for one.
static const char* compute(const qtiqnn_op_call* call) {
  const qtiqnn_parameter* address = &call->parameters[0];
  struct Hook {
    const char* (*call)(struct Hook* self, float first);
  }* hook = (struct Hook*)(address->kind == QTIQNN_PARAMETER_REAL ? (intptr_t)address->real
                                                                  : (intptr_t)address->integer);
  const float* from = call->inputs[0].data;
  float* to = call->outputs[0].data;
  int64_t count = 1;
  for (size_t axis = 0; axis < call->inputs[0].rank; ++axis) count *= call->inputs[0].shape[axis];
  const char* failure = hook->call(hook, from[0]);
  for (int64_t i = 0; i < count; ++i) to[i] = from[i];
  return failure;
}

const qtiqnn_op_package* test_ops(void) {
  static const qtiqnn_op op = {"test", "Hook", 1, infer, compute};
  static const qtiqnn_op_package package = {QTIQNN_OP_PACKAGE_VERSION, &op, 1};
  return &package;
}

const qtiqnn_op_package* no_ops(void) {
  return NULL;
}

const qtiqnn_op_package* future_ops(void) {
  static const qtiqnn_op_package package = {QTIQNN_OP_PACKAGE_VERSION + 1, NULL, 0};
  return &package;
}

const qtiqnn_op_package* incomplete_ops(void) {
  static const qtiqnn_op op = {"test", "Hook", 1, infer, NULL};
  static const qtiqnn_op_package package = {QTIQNN_OP_PACKAGE_VERSION, &op, 1};
  return &package;
}
