#pragma once

#include <gst/gst.h>
#include <qtiqnn/result.h>

#include <set>
#include <string>
#include <vector>

#include "gst/meta/inference.h"
#include "gst/owners.h"
#include "postprocess/decoder.h"

// What the elements ask each other.
namespace qtiqnn {

/// Goes upstream until it meets a qtiqnntracker.
struct TrackerQuery {
  static constexpr const char* name = "qtiqnn-tracker";
  bool is_present = false;
};

/// Goes upstream through every qtiqnnpostprocess.
struct LabelQuery {
  static constexpr const char* name = "qtiqnn-labels";
  /// Each removes those that name a class that it keeps.
  std::vector<std::string> words;
  /// Those that name a class of a model, which its `classes` leaves out.
  std::set<std::string> dropped;
  bool has_met_decoder = false;
  /// False if one has decoded nothing yet, and so does not know its classes.
  bool is_complete = true;
};

// Neither a qtiqnn nor its qtiqnnpostprocess passes the next two on, so they stay within the pair.

/// Goes upstream.
struct PresenceQuery {
  static constexpr const char* name = "qtiqnn-presence";
  bool is_present = false;
};

/// Goes downstream, before a change of model.
struct DecodingQuery {
  static constexpr const char* name = "qtiqnn-decoding";
  const Stage& stage;
  OutputSignature signature;
  Status verdict;
};

template <typename Question>
Question ask_peer(GstPad* pad, Question question) {
  const Owned<GstQuery> query(gst_query_new_custom(
      GST_QUERY_CUSTOM,
      gst_structure_new(Question::name, "question", G_TYPE_POINTER, &question, nullptr)));
  gst_pad_peer_query(pad, query.get());
  return question;
}

/// Null for any other query.
template <typename Question>
Question* question_in(GstQuery* query) {
  const GstStructure* structure =
      GST_QUERY_TYPE(query) == GST_QUERY_CUSTOM ? gst_query_get_structure(query) : nullptr;
  gpointer question = nullptr;
  if (structure != nullptr && gst_structure_has_name(structure, Question::name))
    gst_structure_get(structure, "question", G_TYPE_POINTER, &question, nullptr);
  return static_cast<Question*>(question);
}

}  // namespace qtiqnn
