#include "tools/progress_bar.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <utility>

#include "tools/printing.h"

namespace qtiqnn {
namespace {

constexpr std::int64_t bar_width = 24;
constexpr std::chrono::milliseconds between_draws{100};

}  // namespace

ProgressBar::ProgressBar(std::string title, std::int64_t total_bytes)
    : title_(std::move(title)),
      total_bytes_(std::max<std::int64_t>(total_bytes, 1)),
      on_terminal_(isatty(STDERR_FILENO) == 1) {
  draw();
}

ProgressBar::~ProgressBar() {
  if (on_terminal_) std::fputs(erase_terminal_line, stderr);
}

void ProgressBar::advance(std::int64_t bytes) {
  done_bytes_ = std::min(done_bytes_ + bytes, total_bytes_);
  if (done_bytes_ == total_bytes_ || std::chrono::steady_clock::now() - drawn_ >= between_draws) {
    draw();
  }
}

void ProgressBar::draw() {
  if (!on_terminal_) return;
  drawn_ = std::chrono::steady_clock::now();
  const std::string bar(bar_width * done_bytes_ / total_bytes_, '#');
  const std::string line =
      fmt::format("{}{} [{:<{}}] {:>3}% of {}", erase_terminal_line, title_, bar, bar_width,
                  100 * done_bytes_ / total_bytes_, readable_size(total_bytes_));
  std::fputs(line.c_str(), stderr);
}

}  // namespace qtiqnn
