#pragma once

#include <string>

namespace qtiqnn {

/// The properties of `qtiqnnjson` that start with "mqtt-".
struct MqttSettings {
  int qos = 1;
  std::string client_id;
  std::string password_file;
  std::string ca_file;
  std::string cert_file;
  std::string key_file;
};

}  // namespace qtiqnn
