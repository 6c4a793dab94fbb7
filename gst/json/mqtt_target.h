#pragma once

#include <qtiqnn/result.h>

#include <optional>
#include <string>

#include "gst/json/mqtt_settings.h"
#include "gst/json/mqtt_url.h"

namespace qtiqnn {

/// A topic on a broker, and all that it takes to be let in.
struct MqttTarget {
  /// Fills in what the environment gives, and a client id. It fails on mistakes that show without
  /// a broker, and that no later attempt would get over.
  static Result<MqttTarget> of(MqttUrl url, MqttSettings settings);

  /// A file's is read anew each time, so that a token can be renewed while the video plays.
  Result<std::optional<std::string>> password() const;

  MqttUrl url;
  MqttSettings settings;
};

}  // namespace qtiqnn
