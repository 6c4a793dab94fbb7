#pragma once

#include "gst/json/line_sender.h"
#include "gst/json/mqtt_settings.h"
#include "gst/json/mqtt_url.h"

namespace qtiqnn {

/// A sender that publishes each line as a message, and connects again whenever it must. No video
/// ever waits for it, and nothing that the broker does is more than a warning.
Result<std::unique_ptr<LineSender>> open_mqtt_sender(const MqttUrl& url,
                                                     const MqttSettings& settings,
                                                     std::atomic<std::uint64_t>& dropped);

}  // namespace qtiqnn
