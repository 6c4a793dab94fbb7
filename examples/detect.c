// From an NV12 frame to boxes, with no GStreamer.
//
//     cc -std=c99 detect.c $(pkg-config --cflags --libs qtiqnn) -o detect
//     qtiqnn fetch detr-resnet-50
//     ./detect detr-resnet-50 frame.nv12 768 576

#include <qtiqnn/qtiqnn.h>
#include <stdio.h>
#include <stdlib.h>

enum { most_outputs = 16 };

static void fail(const char* message) {
  fprintf(stderr, "%s\n", message);
  exit(EXIT_FAILURE);
}

static void check(qtiqnn_status status) {
  const qtiqnn_last_error_v1* error = qtiqnn_get_interface(QTIQNN_LAST_ERROR_V1);
  if (status != QTIQNN_SUCCESS) fail(error->get_message());
}

static unsigned char* read_pixels(const char* path, size_t size) {
  unsigned char* pixels = malloc(size);
  FILE* file = fopen(path, "rb");
  if (!pixels || !file || fread(pixels, 1, size, file) != size) fail("cannot read a whole frame");
  fclose(file);
  return pixels;
}

static void print_objects(qtiqnn_results found) {
  const qtiqnn_results_v1* results = qtiqnn_get_interface(QTIQNN_RESULTS_V1);
  uint32_t count;
  check(results->get_object_count(found, &count));
  for (uint32_t i = 0; i < count; ++i) {
    qtiqnn_result object;
    check(results->get_object(found, i, &object));
    printf("%.3f %.1f %.1f %.1f %.1f %s\n", object.score, object.x, object.y, object.width,
           object.height, object.label);
  }
  check(results->free(found));
}

static void detect(qtiqnn_model model, const qtiqnn_frame* frame) {
  const qtiqnn_model_v1* models = qtiqnn_get_interface(QTIQNN_MODEL_V1);
  const qtiqnn_graph_v1* graphs = qtiqnn_get_interface(QTIQNN_GRAPH_V1);
  const qtiqnn_tensor_v1* tensors = qtiqnn_get_interface(QTIQNN_TENSOR_V1);
  const qtiqnn_preprocessor_v1* preprocessors = qtiqnn_get_interface(QTIQNN_PREPROCESSOR_V1);
  const qtiqnn_decoder_v1* decoders = qtiqnn_get_interface(QTIQNN_DECODER_V1);

  // Once for a model.
  qtiqnn_graph graph;
  qtiqnn_preprocessor preprocessor;
  qtiqnn_decoder decoder;
  qtiqnn_tensor input;
  qtiqnn_tensor outputs[most_outputs];
  uint32_t count;
  check(models->get_graph(model, &graph));
  check(preprocessors->create(model, &preprocessor));
  check(decoders->create(model, &decoder));
  check(graphs->create_input(graph, 0, &input));
  check(graphs->get_output_count(graph, &count));
  if (count > most_outputs) fail("the model has too many outputs");
  for (uint32_t i = 0; i < count; ++i) check(graphs->create_output(graph, i, &outputs[i]));

  // Once for each frame.
  qtiqnn_mapping mapping;
  qtiqnn_results found;
  check(preprocessors->convert(preprocessor, frame, input, &mapping));
  check(graphs->execute(graph, &input, 1, outputs, count, NULL, NULL));
  check(decoders->decode(decoder, outputs, count, &mapping, &found));
  print_objects(found);

  for (uint32_t i = 0; i < count; ++i) check(tensors->free(outputs[i]));
  check(tensors->free(input));
  check(decoders->free(decoder));
  check(preprocessors->free(preprocessor));
}

int main(int argc, char** argv) {
  if (argc != 5) fail("usage: detect MODEL FRAME.nv12 WIDTH HEIGHT");
  const int32_t width = (int32_t)strtol(argv[3], NULL, 10);
  const int32_t height = (int32_t)strtol(argv[4], NULL, 10);
  if (width <= 0 || height <= 0 || width % 2 || height % 2) fail("both sides must be even");
  const size_t luma_size = (size_t)width * (size_t)height;
  unsigned char* pixels = read_pixels(argv[2], luma_size + luma_size / 2);
  const qtiqnn_frame frame = {.format = "NV12",
                              .width = width,
                              .height = height,
                              .planes = {pixels, pixels + luma_size},
                              .strides = {width, width},
                              .matrix = QTIQNN_MATRIX_BT601};

  const qtiqnn_backend_v1* backends = qtiqnn_get_interface(QTIQNN_BACKEND_V1);
  const qtiqnn_model_v1* models = qtiqnn_get_interface(QTIQNN_MODEL_V1);
  const qtiqnn_load_options options = {.flags = QTIQNN_LOAD_FOR_FRAMES | QTIQNN_LOAD_CACHED};
  qtiqnn_backend backend;
  qtiqnn_model model;
  check(backends->create("auto", NULL, NULL, &backend));
  check(models->load_file(backend, argv[1], &options, &model));
  detect(model, &frame);
  check(models->free(model));
  check(backends->free(backend));
  free(pixels);
  return EXIT_SUCCESS;
}
