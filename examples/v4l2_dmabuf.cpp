// Runs a model on a V4L2 camera's own buffers, with no GStreamer and no copy: each is exported as a
// dmabuf and registered as the model's input. So the camera must give RGB at the size of that
// input, which is bytes of the shape [1,height,width,3]. For other frames, see detect.c.
//
//     c++ -std=c++20 v4l2_dmabuf.cpp $(pkg-config --cflags --libs qtiqnn) -o v4l2_dmabuf
//     ./v4l2_dmabuf /dev/video0 classifier.tflite 100

#include <fcntl.h>
#include <linux/videodev2.h>
#include <qtiqnn/backend.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

namespace {

using namespace qtiqnn;

constexpr v4l2_buf_type capture = V4L2_BUF_TYPE_VIDEO_CAPTURE;

[[noreturn]] void fail(const std::string& message) {
  std::cerr << message << '\n';
  std::exit(EXIT_FAILURE);
}

template <typename T>
T or_exit(Result<T>&& result) {
  if (!result) fail(result.error().message);
  return std::move(result).value();
}

void control(int camera, unsigned long request, void* argument, const std::string& purpose) {
  while (ioctl(camera, request, argument) != 0) {
    if (errno != EINTR) fail("the camera cannot " + purpose + ": " + std::strerror(errno));
  }
}

void set_format(int camera, const TensorInfo& input) {
  const Shape& shape = input.shape;
  if (input.type != DataType::uint8 || shape.size() != 4 || shape[0] != 1 || shape[3] != 3)
    fail("the model's input must be uint8 of the shape [1,height,width,3]");
  const auto width = static_cast<std::uint32_t>(shape[2]);
  const auto height = static_cast<std::uint32_t>(shape[1]);
  v4l2_format format{};
  format.type = capture;
  v4l2_pix_format& picture = format.fmt.pix;
  picture.width = width;
  picture.height = height;
  picture.pixelformat = V4L2_PIX_FMT_RGB24;
  control(camera, VIDIOC_S_FMT, &format, "set a format");
  // A driver answers with the nearest that it has.
  if (picture.pixelformat != V4L2_PIX_FMT_RGB24 || picture.width != width ||
      picture.height != height || picture.bytesperline != 3 * width)
    fail("the camera gives no unpadded RGB frames of the shape " + to_string(shape));
}

v4l2_buffer buffer_numbered(std::uint32_t index) {
  v4l2_buffer buffer{};
  buffer.type = capture;
  buffer.memory = V4L2_MEMORY_MMAP;
  buffer.index = index;
  return buffer;
}

/// Starts the camera, and gives a tensor for each of its buffers.
std::vector<Tensor> start(int camera, Context& context, const TensorInfo& input) {
  v4l2_requestbuffers pool{};
  pool.count = 4;
  pool.type = capture;
  pool.memory = V4L2_MEMORY_MMAP;
  control(camera, VIDIOC_REQBUFS, &pool, "allocate buffers");

  std::vector<Tensor> frames;
  for (std::uint32_t index = 0; index < pool.count; ++index) {
    v4l2_exportbuffer exported{};
    exported.type = capture;
    exported.index = index;
    exported.flags = O_RDWR | O_CLOEXEC;
    control(camera, VIDIOC_EXPBUF, &exported, "export a dmabuf");
    // Once for a buffer, not for each frame. The tensor keeps the memory alive.
    frames.push_back(or_exit(context.register_memory(DmaBuf{.fd = exported.fd}, input)));
    close(exported.fd);
    v4l2_buffer buffer = buffer_numbered(index);
    control(camera, VIDIOC_QBUF, &buffer, "take a buffer");
  }
  v4l2_buf_type type = capture;
  control(camera, VIDIOC_STREAMON, &type, "start");
  return frames;
}

/// The frame's number, the output's name, and its first real values.
void print(std::uint32_t frame, const Tensor& output) {
  const Tensor real = or_exit(convert(output, DataType::float32));
  const std::span<float> values = real.values<float>();
  std::cout << frame << ' ' << output.info().name;
  for (const float value : values.first(std::min<std::size_t>(values.size(), 24)))
    std::cout << ' ' << value;
  std::cout << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  const long count = argc == 4 ? std::strtol(argv[3], nullptr, 10) : 0;
  if (count <= 0) {
    std::cerr << "usage: v4l2_dmabuf DEVICE MODEL FRAMES\n";
    return 2;
  }
  const Backend backend = or_exit(Backend::open("auto"));
  Context context = or_exit(backend.load(argv[2]));
  const Graph graph = or_exit(context.graph());
  if (graph.inputs().size() != 1) fail("the model must have one input");
  const TensorInfo input = graph.inputs()[0];
  const std::vector<Tensor> outputs = or_exit(graph.allocate_outputs());

  const int camera = open(argv[1], O_RDWR | O_CLOEXEC);
  if (camera < 0) fail(std::string(argv[1]) + ": " + std::strerror(errno));
  set_format(camera, input);
  const std::vector<Tensor> frames = start(camera, context, input);

  for (long done = 0; done < count; ++done) {
    v4l2_buffer buffer = buffer_numbered(0);
    control(camera, VIDIOC_DQBUF, &buffer, "give a frame");
    if ((buffer.flags & V4L2_BUF_FLAG_ERROR) == 0) {
      // The runtime keeps the caches right. The camera gets the buffer back only afterwards.
      or_exit(graph.execute(std::span(&frames[buffer.index], 1), outputs));
      for (const Tensor& output : outputs) print(buffer.sequence, output);
    }
    control(camera, VIDIOC_QBUF, &buffer, "take a buffer");
  }
  close(camera);
}
