#include "models/setting_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "models/plain_text.h"
#include "runtime/base/errors.h"
#include "runtime/base/limits.h"

namespace qtiqnn {
namespace {

// In the order of the enumerators.
constexpr std::array<std::string_view, 2> channel_order_names{"rgb", "bgr"};
constexpr std::array<std::string_view, 5> resize_names{"auto", "letterbox", "letterbox-top-left",
                                                       "stretch", "crop"};
constexpr std::array<std::string_view, 4> box_form_names{"xyxy", "yxyx", "xywh", "cxcywh"};

constexpr std::array<std::string_view, 4> side_names{"frame-width", "frame-height", "input-width",
                                                     "input-height"};
constexpr std::string_view previous = "previous:";

Error is_not(std::string_view text, std::string_view what) {
  return fail(ErrorCode::invalid_argument, "\"{}\" is not {}", text, what);
}

template <typename T>
std::optional<T> to_number(std::string_view text) {
  text = trimmed(text);
  T number{};
  const auto [stop, status] = std::from_chars(text.begin(), text.end(), number);
  if (status != std::errc{} || stop != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

template <typename Choice, std::size_t Count>
Result<Choice> parse_choice(std::string_view text,
                            const std::array<std::string_view, Count>& names) {
  const auto found = std::ranges::find(names, lower_case(trimmed(text)));
  if (found == names.end()) return is_not(text, fmt::format("one of {}", fmt::join(names, ", ")));
  return static_cast<Choice>(found - names.begin());
}

Result<InputFeed> parse_input_feed(std::string_view text) {
  const std::size_t equals = text.find('=');
  InputFeed feed{.input = std::string(trimmed(text.substr(0, equals)))};
  if (equals == std::string_view::npos || feed.input.empty())
    return is_not(text, "NAME=VALUES or NAME=previous:OUTPUT");
  const std::string_view values = trimmed(text.substr(equals + 1));
  if (lower_case(values).starts_with(previous))
    feed.output = trimmed(values.substr(previous.size()));
  if (!feed.output.empty()) return feed;
  for (const std::string_view item : split_at(values, ',')) {
    if (const std::optional<float> number = to_number<float>(item)) {
      feed.values.emplace_back(*number);
    } else if (const auto side = parse_choice<InputFeed::Side>(item, side_names)) {
      feed.values.emplace_back(*side);
    } else {
      return is_not(trimmed(item),
                    fmt::format("a number, {} or previous:OUTPUT", fmt::join(side_names, ", ")));
    }
  }
  return feed;
}

}  // namespace

Result<std::vector<InputFeed>> parse_input_feeds(std::string_view text) {
  std::vector<InputFeed> feeds;
  for (const std::string_view item : split_at(text, ';')) {
    if (trimmed(item).empty()) continue;
    InputFeed feed = QTIQNN_TRY(parse_input_feed(trimmed(item)));
    if (std::ranges::count(feeds, feed.input, &InputFeed::input) > 0) {
      return fail(ErrorCode::invalid_argument, "\"{}\" is there twice", feed.input);
    }
    feeds.push_back(std::move(feed));
  }
  if (feeds.empty()) return is_not(text, "NAME=VALUES or NAME=previous:OUTPUT");
  return feeds;
}

std::string to_string(const std::vector<InputFeed>& feeds) {
  std::string text;
  for (const InputFeed& feed : feeds) {
    text += fmt::format("{}{}=", text.empty() ? "" : "; ", feed.input);
    if (!feed.output.empty()) text.append(previous).append(feed.output);
    for (const InputFeed::Value& value : feed.values) {
      if (&value != &feed.values.front()) text += ',';
      const auto* side = std::get_if<InputFeed::Side>(&value);
      text += side != nullptr ? std::string(side_names.at(static_cast<std::size_t>(*side)))
                              : fmt::to_string(std::get<float>(value));
    }
  }
  return text;
}

Result<InputSize> parse_input_size(std::string_view text) {
  const std::string lower = lower_case(text);
  const std::vector<std::string_view> sides = split_at(lower, 'x');
  if (sides.size() == 2) {
    const std::int64_t width = to_number<std::int64_t>(sides[0]).value_or(0);
    const std::int64_t height = to_number<std::int64_t>(sides[1]).value_or(0);
    if (std::min(width, height) >= 1 && std::max(width, height) <= limits::longest_side) {
      return InputSize{.width = width, .height = height};
    }
  }
  return is_not(text, fmt::format("a size: write WxH, as in 640x480, with sides from 1 to {}",
                                  limits::longest_side));
}

Result<ChannelValues> parse_pixel_mean(std::string_view text) {
  const std::vector<std::string_view> items = split_at(text, ',');
  const Error mistake = is_not(text, "one number or three, as in 127.5 or 123.7,116.3,103.5");
  if (items.size() != 1 && items.size() != 3) return mistake;
  ChannelValues values{};
  for (std::size_t channel = 0; channel < values.size(); ++channel) {
    const std::optional<float> number = to_number<float>(items[channel % items.size()]);
    if (!number) return mistake;
    values[channel] = *number;
  }
  return values;
}

Result<ChannelValues> parse_pixel_std(std::string_view text) {
  const ChannelValues values = QTIQNN_TRY(parse_pixel_mean(text));
  if (std::ranges::count(values, 0.0F) > 0) {
    return is_not(text, "something that pixels can be divided by: 1 leaves them as they are");
  }
  return values;
}

Result<std::vector<std::string>> parse_name_list(std::string_view text) {
  std::vector<std::string> names;
  if (trimmed(text).empty()) return names;
  if (std::ranges::count(text, ',') >= limits::most_labels)
    return fail(ErrorCode::unsupported, "it lists more than {} names", limits::most_labels);
  for (const std::string_view item : split_at(text, ',')) {
    if (trimmed(item).empty()) return is_not(text, "a list of names with one comma between them");
    names.emplace_back(trimmed(item));
  }
  return names;
}

Result<ModelDescription::ChannelOrder> parse_channel_order(std::string_view text) {
  return parse_choice<ModelDescription::ChannelOrder>(text, channel_order_names);
}

Result<ModelDescription::Resize> parse_resize(std::string_view text) {
  return parse_choice<ModelDescription::Resize>(text, resize_names);
}

Result<ModelDescription::BoxForm> parse_box_form(std::string_view text) {
  return parse_choice<ModelDescription::BoxForm>(text, box_form_names);
}

Result<std::vector<float>> parse_anchors(std::string_view text) {
  std::vector<float> sides;
  for (const std::string_view item : split_at(text, ','))
    sides.push_back(to_number<float>(item).value_or(0));
  if (sides.empty() || sides.size() % 2 != 0 || std::ranges::min(sides) <= 0)
    return is_not(text, "pairs of a width and a height in pixels, as in 10,13, 16,30");
  return sides;
}

Result<KeypointShape> parse_keypoint_shape(std::string_view text) {
  const std::vector<std::string_view> items = split_at(text, ',');
  if (items.size() == 2) {
    const KeypointShape shape{to_number<int>(items[0]).value_or(0),
                              to_number<int>(items[1]).value_or(0)};
    if (shape.points >= 1 && shape.values >= 2 && shape.values <= 5) return shape;
  }
  return is_not(text, "a count of keypoints and of the 2 to 5 numbers in each, as in 17,3");
}

Result<float> parse_number(std::string_view text) {
  const std::optional<float> number = to_number<float>(text);
  if (!number) return is_not(text, "a number, as in 0.5");
  return *number;
}

Result<float> parse_fraction(std::string_view text) {
  const std::optional<float> number = to_number<float>(text);
  if (!number || *number < 0 || *number > 1) return is_not(text, "a number from 0 to 1, as in 0.5");
  return *number;
}

Result<int> parse_integer(std::string_view text, int least, int most) {
  const std::optional<int> number = to_number<int>(text);
  if (!number || *number < least || *number > most) {
    return is_not(text, fmt::format("a whole number from {} to {}", least, most));
  }
  return *number;
}

std::string to_string(InputSize size) {
  const auto side = [](std::int64_t length) { return length < 0 ? "?" : std::to_string(length); };
  return side(size.width) + "x" + side(size.height);
}

std::string to_string(const ChannelValues& values) {
  if (values[0] == values[1] && values[1] == values[2]) return fmt::format("{}", values[0]);
  return fmt::format("{}", fmt::join(values, ","));
}

std::string_view to_string(ModelDescription::ChannelOrder order) {
  return channel_order_names.at(static_cast<std::size_t>(order));
}

std::string_view to_string(ModelDescription::Resize resize) {
  return resize_names.at(static_cast<std::size_t>(resize));
}

std::string_view to_string(ModelDescription::BoxForm form) {
  return box_form_names.at(static_cast<std::size_t>(form));
}

std::string to_string(const std::vector<float>& numbers) {
  return fmt::format("{}", fmt::join(numbers, ","));
}

std::string to_string(KeypointShape shape) {
  return fmt::format("{},{}", shape.points, shape.values);
}

}  // namespace qtiqnn
