#pragma once

#include <algorithm>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "gst/stage_queries.h"
#include "postprocess/class_names.h"

namespace qtiqnn {

/// The classes of the stages that an element has decoded. Any thread may use it.
class KnownClasses {
 public:
  void set(const std::string& stage, const ClassNames& names) {
    const std::scoped_lock lock(mutex_);
    names_.insert_or_assign(stage, names);
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    names_.clear();
  }

  /// `kept` is the element's `classes`, as words.
  void answer(LabelQuery& question, const std::vector<std::string>& kept) const {
    const std::scoped_lock lock(mutex_);
    question.has_met_decoder = true;
    if (names_.empty()) question.is_complete = false;
    for (const auto& stage : names_) {
      const ClassNames& names = stage.second;
      std::erase_if(question.words, [&](const std::string& word) {
        const std::vector<std::int32_t> classes = names.classes_called(word);
        if (classes.empty()) return false;
        const auto keeps_one = [&](const std::string& other) {
          return std::ranges::find_first_of(classes, names.classes_called(other)) != classes.end();
        };
        if (kept.empty() || std::ranges::any_of(kept, keeps_one)) return true;
        question.dropped.insert(word);
        return false;
      });
    }
  }

 private:
  mutable std::mutex mutex_;
  std::map<std::string, ClassNames> names_;  // guarded by mutex_
};

}  // namespace qtiqnn
