#pragma once

#include <qtiqnn/result.h>

#include <cstddef>
#include <functional>
#include <span>
#include <string>

namespace qtiqnn {

using PieceReceiver = std::function<Status(std::span<const std::byte> piece)>;

/// Hands the body at `url` to `receive` as it arrives, following redirects. It obeys the usual
/// variables for proxies and certificates. An error is the receiver's, or one short line that
/// leaves the URL out.
Status download(const std::string& url, const PieceReceiver& receive);

}  // namespace qtiqnn
