#pragma once

#include <qtiqnn/result.h>

#include <string>

#include "models/description.h"

// The folders that Qualcomm's AI Hub exports: models, a metadata.json or metadata.yaml that lists
// them, and labels. Errors name the metadata's file.
namespace qtiqnn {

bool is_ai_hub_folder(const std::string& folder);
/// Of that metadata, or empty.
Result<std::string> ai_hub_metadata_path(const std::string& folder);

/// The path of the model in such a folder. It is an error if there are several.
Result<std::string> find_ai_hub_model(const std::string& folder);

/// What the metadata beside a model says of it. Empty if there is none, or it lists other models.
Result<ModelDescription> read_ai_hub_description(const std::string& model_path);

}  // namespace qtiqnn
